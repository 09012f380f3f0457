"""The start and the end of a course: class lists, deadlines and grades."""
