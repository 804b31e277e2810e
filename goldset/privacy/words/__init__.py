"""What is known about single words: whether one is an everyday word or a name, and in which language."""
