"""The automatic method: its model, sampler and questions. See docs/technical/model.md."""
