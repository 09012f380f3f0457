"""A player for any rule file: it looks one roll ahead, with values learnt from practice."""
