"""The `tag` job. `job.tag_corpus` names its steps in order."""
