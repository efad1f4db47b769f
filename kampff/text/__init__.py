"""From raw text to the windows that members read. Training and scoring share all of it."""
