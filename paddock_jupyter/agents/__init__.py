"""Named sets of instructions, settings, tools and connections that chats can run under."""
