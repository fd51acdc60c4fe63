"""Transfer with 30 to 500 labelled sentences: the default beside what a user could do instead."""
