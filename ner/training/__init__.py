"""Each module takes a bundle and data, and gives the bundle with one more part learned. None needs Spark."""
