"""Photo → mask: which pixels are flower."""
