"""Linear sequence models: their features, their training and the one decoder that they share."""
