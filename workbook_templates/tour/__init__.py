"""tour.xlsx: the tutorial, and the two-minute check of an install."""
