"""andon's own sounds: a few notes on a soft mallet instrument, each under a second long."""

import io
import math
import time
import wave
from array import array
from functools import cache
from itertools import repeat
from typing import NamedTuple

from andon.attention import State

SAMPLES_A_SECOND = 22_050
LOUDEST_SAMPLE = 2**15 - 1
LEAD_IN_SECONDS = 0.08  # Speakers that have gone to sleep swallow the start of a sound.
ATTACK_SECONDS = 0.006
NOTE_SECONDS = 0.55
FADE_SECONDS = 0.11
"""The time in which a note falls to about a third of its strength. Its overtones fade faster."""
SAMPLES_AT_A_TIME = 200
OVERTONES = {1: 1.0, 2: 0.3, 4: 0.12}
"""The strength of each multiple of a note's pitch."""


class Chime(NamedTuple):
    """Notes that are struck one after another, and ring on together."""

    hertz: tuple[float, ...]
    step_seconds: float
    loudness: float


CHIMES = {
    State.WAITING: Chime((659.3, 987.8), 0.15, loudness=0.9),  # A rising fifth, like a question.
    State.FAILED: Chime((392.0, 311.1), 0.22, loudness=0.9),  # A low, falling third.
    State.DONE: Chime((523.3, 659.3, 784.0), 0.07, loudness=0.55),  # A quick major chord, and softer.
}


@cache
def wave_file(state: State, volume: int) -> bytes:
    """The state's chime as a WAV file. `volume` is in percent."""
    chime = CHIMES[state]
    samples = _mix(chime)
    gain = (volume / 100) ** 2  # The ear hears equal steps of the square as about equal.
    scale = LOUDEST_SAMPLE * chime.loudness * gain / max(map(abs, samples))
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(SAMPLES_A_SECOND)
        file.writeframes(array("h", (round(sample * scale) for sample in samples)))
    return content.getvalue()


def _mix(chime: Chime) -> "array[float]":
    samples = array("d")  # A list would take four times the memory, and the daemon would keep it.
    note_length = round(NOTE_SECONDS * SAMPLES_A_SECOND)
    for number, hertz in enumerate(chime.hertz):
        start = round((LEAD_IN_SECONDS + number * chime.step_seconds) * SAMPLES_A_SECOND)
        samples.extend(repeat(0.0, start + note_length - len(samples)))
        for index in range(note_length):
            samples[start + index] += _note(hertz, index / SAMPLES_A_SECOND)
            if index % SAMPLES_AT_A_TIME == 0:
                time.sleep(0)  # The same wait is on its way to the lights, so their thread must get the interpreter.
    return samples


def _note(hertz: float, seconds: float) -> float:
    """A note starts and ends at zero, since a jump would be heard as a click."""
    edges = min(1, seconds / ATTACK_SECONDS, (NOTE_SECONDS - seconds) / FADE_SECONDS)
    pressure = 0.0
    for multiple, strength in OVERTONES.items():
        fade = math.exp(-multiple * seconds / FADE_SECONDS)
        pressure += strength * fade * math.sin(math.tau * multiple * hertz * seconds)
    return edges * pressure
