"""Photo and mask → descriptors, one row each."""
