"""Reads Paddock's public surface, and compares it with the record in public_surface.txt.

A surface maps the name of each item to a set of facts about it. A name is a path, such as
`tool cell_run > path`, whose last part belongs to the item before it. These are the facts:

- `required` or `optional`, for something that a caller gives;
- a limit on what a caller gives, such as `maxLength=200`;
- anything else is a thing that the item allows: a type, a value, or a way to pass it.
"""
