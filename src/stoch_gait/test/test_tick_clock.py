from hypothesis import given
from hypothesis import strategies as st

from stoch_gait.tick_clock import MIN_CLOCK_STEP, TickClock

RATE = 200
START = 1_800_000_000 * RATE
MIN_STEP = round(MIN_CLOCK_STEP * RATE)
steps = st.integers(MIN_STEP, 10**10) | st.integers(-(10**10), -MIN_STEP)


@given(st.lists(steps, min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_a_reader_recovers_every_tick_of_late_and_early_messages(step_sizes, rng):
    writer = TickClock(RATE)
    reader = TickClock(RATE)
    for index, step in enumerate(step_sizes):
        first_tick = START + 500 * index
        old_stamp = writer.to_stamp(first_tick + 100)
        for clock in (writer, writer, reader):  # A plant receives its own announcement.
            clock.schedule_step(old_stamp, old_stamp + step)
        for current_tick in range(first_tick, first_tick + 500):
            tick = current_tick + rng.randint(-6, 2) * (current_tick > first_tick + 6)
            assert reader.to_tick(writer.to_stamp(tick)) == tick
            assert reader.to_stamp(current_tick) == writer.to_stamp(current_tick)
    assert writer.to_stamp(current_tick) == current_tick + sum(step_sizes)
