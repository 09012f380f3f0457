"""Games as text, and their retelling roll by roll and rule by rule."""
