"""What any fit takes and returns, and how it is measured."""
