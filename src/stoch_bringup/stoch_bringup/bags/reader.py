"""A bag of one robot, from `--record` or from `ros2 bag record`."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stoch_bringup.bags.layout import find_missing_split, list_storage_files
from stoch_bringup.bags.record import Record, decode, stamp, type_name
from stoch_bringup.bags.storage import Channel, Damaged, read_storage
from stoch_description.errors import StochError
from stoch_description.files import scratch_folder, write_file
from stoch_description.namespaces import topic_prefix
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import NANO, BadMessage, count_periods, nanoseconds
from stoch_gait.nodes.topics import Topic
from stoch_gait.tick_clock import TickClock

REORDER_TIME = 5
"""Seconds by which a message may have been logged after others with the same stamp."""
_KEPT = (topics.ROBOT_FILE, topics.POLICY_FILE, topics.SETTINGS, topics.CONTROL_VERSION)
_SUB_NAMESPACES = ("display/", "ground_truth/", "ros2_control/")
"""Within a robot's namespace, these hold further joint topics of the same robot."""

Tick = dict[str, list[Record]]
"""Each topic's records with one tick's stamp. A topic without any gives an empty list."""


class Bag:
    """Opening it reads it once through. Nothing but its latched files stays in memory."""

    def __init__(self, path: Path, namespace: str = "") -> None:
        """`namespace` picks the robot, in a bag of several."""
        self.path = path
        self._files = list_storage_files(path)
        self.start = self.end = 0
        missing = find_missing_split(path, self._files)
        self.damage = f"{missing} is missing from the bag" if missing else ""
        """Where the bag is cut short or lacks a split, if it does."""
        channels: dict[str, Channel] = {}
        counts: Counter[str] = Counter()
        kept, suffixes = {}, tuple(f"/{topic.name}" for topic in _KEPT)
        for file in self._files:
            try:
                for record in read_storage(file, channels):
                    self.start, self.end = self.start or record.time, max(self.end, record.time)
                    counts[record.topic] += 1
                    if counts[record.topic] == 1 and record.topic.endswith(suffixes):
                        kept[record.topic] = record.data
            except Damaged as name:
                cut = f"{name} is cut short or damaged {self.duration:.2f} s into the bag"
                self.damage = self.damage or cut
        if not counts:
            raise StochError(f"{path} holds no messages{self.damage and '; '}{self.damage}")

        self._prefix = self._find_prefix(list(counts), namespace)
        self.channels = {self._relative(name): channels[name] for name in counts}
        """The topics that have messages."""
        self._kept = {self._relative(name): data for name, data in kept.items()}

    @property
    def duration(self) -> float:
        """Seconds from the first record to the last."""
        return (self.end - self.start) / NANO

    def has(self, topic: Topic) -> bool:
        """Whether the bag has messages of this topic and type."""
        channel = self.channels.get(topic.name)
        return channel is not None and channel.type == type_name(topic.type)

    def require(self, *needed: Topic) -> None:
        """Refuse a bag that lacks any of these topics, naming them."""
        if missing := [self._prefix + topic.name for topic in needed if not self.has(topic)]:
            raise StochError(f"{self.path} lacks the topics {', '.join(missing)}")

    def records(self) -> Iterator[Record]:
        """Yield every record that can be read, in the order logged."""
        for file in self._files:
            with suppress(Damaged):
                for name, time, sent, data in read_storage(file, {}):
                    yield Record(self._relative(name), time, sent, data)

    def ticks(self, rate: int, *wanted: Topic) -> Iterator[tuple[int, Tick]]:
        """Yield the records of some stamped topics, and of `clock_step`, tick by tick."""
        names = {topic.name for topic in (*wanted, topics.CLOCK_STEP) if self.has(topic)}
        waiting: dict[int, Tick] = {}
        order: list[int] = []
        now = 0
        clock = TickClock(rate)

        def release(keep: int) -> Iterator[tuple[int, Tick]]:
            while len(order) > keep:
                oldest = heapq.heappop(order)
                yield oldest, waiting.pop(oldest)

        for record in self.records():
            if record.topic not in names:
                continue
            if record.topic == topics.CLOCK_STEP.name:
                step = decode(topics.CLOCK_STEP, record.data)
                stamps = (nanoseconds(step.header.stamp), nanoseconds(step.time_ref))
                clock.schedule_step(*(count_periods(time, rate) for time in stamps))
                tick = now or clock.step_tick  # Nodes work ahead, so they are told early.
            else:
                tick = clock.to_tick(count_periods(stamp(record.data), rate))
            if record.topic == topics.JOINT_STATES.name:
                if tick < now - rate:  # Another run, whose clock is behind.
                    yield from release(0)
                now = tick
            if tick not in waiting:
                waiting[tick] = defaultdict(list)
                heapq.heappush(order, tick)
            waiting[tick][record.topic].append(record)
            if len(order) > REORDER_TIME * rate:
                yield from release(REORDER_TIME * rate)
        yield from release(0)

    def content(self, topic: Topic) -> bytes | None:
        """Return a latched file or text, such as the robot file, if the bag holds it."""
        if not self.has(topic):
            return None
        try:
            data = decode(topic, self._kept[topic.name]).data
        except BadMessage as why:
            raise StochError(f"{self.path} has a bad {topic.name}: {why}") from why
        return data.encode() if isinstance(data, str) else bytes(data)

    def extract(self, topic: Topic) -> Path | None:
        """Return `content` as a file, which lasts as long as this process."""
        if (content := self.content(topic)) is None:
            return None
        write_file(path := scratch_folder() / topic.name, content)
        return path

    def _relative(self, name: str) -> str:
        return name.removeprefix(self._prefix)

    def _find_prefix(self, names: list[str], namespace: str) -> str:
        commanded = _find_prefixes(names, topics.JOINT_COMMANDS)
        candidates = commanded | _find_prefixes(names, topics.JOINT_STATES)
        nested = {prefix + suffix for prefix in candidates for suffix in _SUB_NAMESPACES}
        candidates -= nested - _find_prefixes(names, topics.MODE)
        # A joint_states without joint_commands may be a joint state broadcaster's.
        robots = sorted(candidates & commanded or candidates)
        choices = ", ".join(prefix.rstrip("/") or "/" for prefix in robots)
        if namespace:
            prefix = topic_prefix(namespace)
            if robots and not any(name.startswith(prefix) for name in names):
                raise StochError(
                    f"{self.path} has no topics in the namespace {namespace};"
                    f" give --source one of: {choices}"
                )
            return prefix
        if len(robots) > 1:
            raise StochError(f"{self.path} holds several robots; give --source one of: {choices}")
        return robots[0] if robots else "/"


def _find_prefixes(names: list[str], topic: Topic) -> set[str]:
    """Return the prefix, such as "/dog/", of each of `names` that is `topic` in some namespace."""
    return {name.removesuffix(topic.name) for name in names if name.endswith(f"/{topic.name}")}
