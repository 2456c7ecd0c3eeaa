"""A task's files, for the people who review, vote on or play it."""

import base64
from typing import NamedTuple

from ownbench.api.viewing import picture, picture_page
from ownbench.errors import InputError
from ownbench.records import Attachment, Task


class Files(NamedTuple):
    pictures: list[tuple[str, str]]
    """Each page's name and address."""
    texts: list[tuple[str, str | None]]
    """Each name and text, which is `None` if the file has changed or gone."""


def linked(task: Task, folder: str) -> Files:
    """A picture's address is `folder`, and then the positions that `page_of` takes."""
    pictures = [
        (_page_name(file, page), f"{folder}/{position}/{page}")
        for position, file in enumerate(task.files)
        for page in range(len(file.sizes))
    ]
    return Files(pictures, _texts(task))


def embedded(task: Task, notes: list[str]) -> Files:
    """For a page with no server. `notes` gains a line for each picture that is left out."""
    pictures = []
    for file in task.files:
        try:
            for page, (media_type, data) in enumerate(picture(file)):
                address = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
                pictures.append((_page_name(file, page), address))
        except InputError as error:
            notes.append(f"Left out of task {task.id}: {error}")
    return Files(pictures, _texts(task))


def page_of(task: Task, file: int, page: int) -> tuple[str, bytes]:
    """Its media type and bytes."""
    if file >= len(task.files):
        raise InputError("This task has no such file. Reload the page.")
    return picture_page(task.files[file], page)


def _page_name(file: Attachment, page: int) -> str:
    return f"{file.name}, page {page + 1}" if len(file.sizes) > 1 else file.name


def _texts(task: Task) -> list[tuple[str, str | None]]:
    return [(file.name, _text(file)) for file in task.files if file.is_text]


def _text(file: Attachment) -> str | None:
    from ownbench.media import text_of

    try:
        return text_of(file)
    except (OSError, InputError):  # the message has the path, which is not for guests
        return None
