"""Checks our description of iTerm2's API, and our stand-in, against the official client.

Usage: iterm2_conformance.py DESCRIPTOR_SET SESSION
HOME and ITERM2_COOKIE lead to the stand-in.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import iterm2
from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from iterm2 import api_pb2, rpc

# Our name for each of their fields that we call something else. A number that led to another
# field of the same type would pass a check of types alone.
RENAMED = {
    "subscribe": "notification",
    "set_profile": "set_profile_property",
    "get_profile": "get_profile_property",
    "variables": "variable",
    "kind": "notification_type",
    "ended": "terminate_session",
    "layout": "layout_changed list_sessions",
    "focus": "focus_changed",
    "session": "session_id",
    "sessions": "session_id",
    "properties": "assignments custom_profile_properties",
    "json": "json_value values",
    "raise_window": "order_window_front",
    "app": "activate_app",
    "buried": "buried_sessions",
    "minimized": "minimized_sessions",
    "id": "window_id tab_id unique_identifier",
    "changes": "notifications",
    "app_active": "application_active",
    "active_session": "session",
    "status": "window_status",
    "get_screen": "get_buffer",
    "invoke": "invoke_function",
    "redrawn": "screen_update",
    "screen_only": "screen_contents_only",
    "lines": "contents",
    "styles": "style",
    "code_points": "num_code_points",
    "foreground_index": "fgStandard",
    "foreground_rgb": "fgRgb",
    "background_index": "bgStandard",
    "background_rgb": "bgRgb",
    "tab": "tab_id",
    "window": "window_id",
    "side_by_side": "vertical",
    "direction": "split_direction",
    "reason": "error_reason",
}


def wire_type(field: FieldDescriptor) -> tuple[int, bool]:
    is_enum = field.type == FieldDescriptor.TYPE_ENUM
    return (FieldDescriptor.TYPE_INT32 if is_enum else field.type, field.is_repeated)


def compare(ours: Descriptor, theirs: Descriptor, compared: set[tuple[str, str]]) -> None:
    if (ours.name, theirs.name) in compared:
        return
    compared.add((ours.name, theirs.name))
    for field in ours.fields:
        other = theirs.fields_by_number[field.number]
        name = other.name
        for suffix in ("_request", "_response", "_notification"):
            name = name.removesuffix(suffix)
        place = f"{field.full_name} against {other.full_name}"
        assert name in [field.name, *RENAMED.get(field.name, "").split()], place
        assert wire_type(field) == wire_type(other), place
        if field.message_type and other.message_type:
            compare(field.message_type, other.message_type, compared)


def check_fields(descriptor_set: Path) -> None:
    pool = descriptor_pool.DescriptorPool()
    (file,) = descriptor_pb2.FileDescriptorSet.FromString(descriptor_set.read_bytes()).file
    pool.Add(file)
    compared: set[tuple[str, str]] = set()
    for ours, theirs in [
        ("iterm2.Request", api_pb2.ClientOriginatedMessage.DESCRIPTOR),
        ("iterm2.Reply", api_pb2.ServerOriginatedMessage.DESCRIPTOR),
    ]:
        compare(pool.FindMessageTypeByName(ours), theirs, compared)
    unchecked = {message.name for message in file.message_type} - {name for name, _ in compared}
    assert not unchecked, unchecked


async def drive(connection: iterm2.Connection) -> None:
    """Reads what headsup painted, then paints and activates as iTerm2's own client does."""
    # Not `async_get_app`, which also makes requests that headsup has no use for.
    listed = (await rpc.async_list_sessions(connection)).list_sessions_response
    window = iterm2.Window.create_from_proto(connection, listed.windows[0])
    assert window is not None
    (session,) = window.tabs[0].sessions
    assert session.session_id == sys.argv[2]
    profile = await session.async_get_profile()
    color = profile.tab_color_dark
    assert color is not None
    painted = [round(color.red), round(color.green), round(color.blue), profile.badge_text]

    change = iterm2.LocalWriteOnlyProfile()
    change.set_tab_color_light(iterm2.Color(1, 2, 3))
    change.set_tab_color_dark(iterm2.Color(1, 2, 3))
    await session.async_set_profile_properties(change)
    await session.async_inject(b"\x1b]1337;RequestAttention=once\x07")
    await session.async_activate()
    print(json.dumps([painted, await session.async_get_variable("tty")]))


if __name__ == "__main__":
    check_fields(Path(sys.argv[1]))
    iterm2.run_until_complete(drive)
