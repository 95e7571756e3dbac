"""The `andon` command. Each command imports what it needs inside its body, so that the quick ones stay quick."""

import sys

from andon.cli.shortcuts import find_shortcut, run_shortcut
from andon.system import native
from andon.system.console import Console

COMMANDS = {
    "status": ("board.commands", "Show who needs you, and what the lights show."),
    "open": ("board.page", "Open the page in your browser."),
    "tray": ("tray.command", "Show who needs you in the menu bar or tray, and on the screen."),
    "go": ("board.go", "Go to the terminal of the next session that needs you."),
    "ack": ("board.marks", "Put out the light for a wait, a failure or an unread turn."),
    "unread": ("board.marks", "Mark a session unread, to come back to it."),
    "mute": ("board.marks", "Keep a session on the board, but let it call nobody."),
    "log": ("board.commands", "Show recent changes, each with the signal that caused it."),
    "quiet": ("board.quiet", "Show and announce no agent for a while, such as 30m or 2h."),
    "setup": ("setup.commands", "Add the agents' hooks, and start andon at login."),
    "doctor": ("setup.doctor", "Find out why a light is wrong."),
    "service": ("setup.service", "Start, stop or look at the service that setup installed."),
    "uninstall": ("setup.commands", "Take out what setup put in, and give the lights back."),
    "light": ("lights.commands", "Find, add, list, set, test and remove lights."),
    "show": ("lights.show", "Show a colour or an effect for a while."),
    "say": ("routines.commands", "Tell the lights what to do, in plain English."),
    "routine": ("routines.commands", "List and stop what `andon say` has set going."),
    "emit": ("board.commands", "Report an event from any program."),
    "run": ("run.command", "Run any command, and show it as a session."),
    "acp": ("run.command", "Stand between an editor and an agent, and show their sessions."),
    "remote": ("machines.commands", "Show other machines' agents on this one's lights."),
    "feed": ("machines.commands", "Print this machine's board for another that follows it."),
    "mqtt": ("machines.mqtt", "Appear in Home Assistant, or share boards, over MQTT."),
    "tmux": ("board.tmux", "Mark each tmux window with its sessions' state, and show the totals."),
    "push": ("channels.push", "Tell your phone when a wait has lasted."),
    "notify": ("channels.notify", "Show a desktop notification for as long as an agent needs you."),
    "sound": ("channels.sound", "Play a short sound for a wait, a failure and a finish."),
    "channel": ("channels.commands", "Turn any notification channel on or off, also a plug-in's."),
    "mcp": ("mcp.command", "Speak MCP on standard input and output, for an assistant."),
    "serve": ("daemon.command", "Run the daemon alone, until it is stopped."),
    "demo": ("demo.command", "Watch andon drive a simulated light."),
    "record": ("recordings.record", "Record the agents' signals until Ctrl+C, for a bug report."),
    "replay": ("recordings.replay", "Play a recording, and print each change of the board."),
}
"""Each command in the order of `andon --help`: the module of this package that defines it, and its line there."""


def main() -> None:
    """The program's entry point."""
    console = native(Console)()
    console.enable_escapes()
    console.use_utf8_in_pipes()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a character is no reason to fail.
    shortcut = find_shortcut(sys.argv[1:])
    if shortcut:
        run_shortcut(shortcut)
    else:
        from andon.cli.group import andon

        andon(prog_name="andon")
