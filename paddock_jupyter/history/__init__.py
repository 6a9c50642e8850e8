"""Operations that change a chat's past or its place: fork, revert, rewind, promote, delete."""
