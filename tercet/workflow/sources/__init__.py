"""Where items come from, and what is shown or played for each."""
