"""What look-ups and lists of retractions add to papers. Nothing here uses the network."""
