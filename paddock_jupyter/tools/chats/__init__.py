"""The tools that list, read, start and wait for other chats."""

INSTRUCTIONS = """\
# Other chats

You can split a large job among child chats: call chat_spawn for each part, then chats_wait once. \
Never poll. A child costs as much as a chat of yours, so spawn only for parts that are large and \
independent. Children work in your folder at the same time: give each its own files. For work that \
should repeat, propose a routine.\
"""
