"""Figure 1's comparison and the studies: arrays and an rng in, tables out."""
