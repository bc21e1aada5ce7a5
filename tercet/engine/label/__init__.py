"""The automatic method: its model, sampler and choice of questions. See docs/model.md."""
