"""The joint limit at many inputs, by importance sampling of the rare jumps that part them."""
