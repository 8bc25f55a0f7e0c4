"""Learn the attributes of any category from examples, and score the result."""
