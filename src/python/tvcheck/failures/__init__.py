"""What is added to a compile that fails: a dump, and a note on its exception."""
