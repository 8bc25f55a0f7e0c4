"""The label store and active learning. `project.Project` is the way in."""
