"""From the spectral measure of a law in the plane to its density and its masses."""
