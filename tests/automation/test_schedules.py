"""The scheduler on a real database, with a clock that the test turns."""

import asyncio
from datetime import UTC, datetime

import pytest

from harness.chat import new_id
from harness.stores import turn
from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.triggers import Triggers
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.configuration import server_options
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.events import TurnEnded
from paddock_jupyter.protocol.routines import RoutineDefinition
from paddock_jupyter.settings import PaddockSettings
from paddock_jupyter.storage.agent_tables import AgentTables
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.project_table import ProjectTable
from paddock_jupyter.storage.routine_tables import RoutineTables


class Home:
    """Two servers' schedulers on one data folder. A run is stored as a chat, with no engine."""

    def __init__(self, folder):
        self.now, self.began, self.runs_end = 0, [], True
        self.databases = [Database(folder / "paddock.db") for _ in range(2)]
        self.log = ChatLog(ChatTables(self.databases[0]))
        options = server_options(PaddockSettings(), str(folder))
        self.servers = [
            Routines(
                RoutineTables(database),
                projects=Projects(ProjectTable(database), folder, folder, None),
                agents=Agents(AgentTables(database), 1, options),
                send=self._send,
                clock=lambda: self.now,
                flag_file=folder / "flag",
                options=options,
            )
            for database in self.databases
        ]

    async def _send(self, chat_id, message, _by):
        self.began.append(f"{datetime.fromtimestamp(self.now / 1000, UTC):%d %H:%M}")
        self.last = await self.log.create(
            chat_id, turn(message.text, "")[: 5 if self.runs_end else 2]
        )

    def set(self, time):
        self.now = int(datetime.fromisoformat(f"{time}Z").timestamp() * 1000)

    async def add(self, schedule, timezone="Europe/Berlin"):
        fields = {"name": "a", "prompt": "b", "enabled": True}
        definition = RoutineDefinition(schedule=schedule, timezone=timezone, **fields)
        return (await self.servers[0].create(definition)).id

    async def wake(self):
        return await asyncio.gather(
            *(Triggers(one, BackgroundTasks()).run_due() for one in self.servers)
        )

    async def pass_minutes(self, minutes, step=10):
        for _ in range(minutes // step):
            self.now += step * 60_000
            await self.wake()


@pytest.fixture
def home(tmp_path, jp_asyncio_loop):
    home = Home(tmp_path)
    for database in home.databases:
        jp_asyncio_loop.run_until_complete(database.open())
    yield home
    for database in home.databases:
        jp_asyncio_loop.run_until_complete(database.close())


@pytest.mark.parametrize(
    ("start", "schedule", "hours", "utc_times"),
    [
        ("2027-03-27T00:00", "30 2 * * *", 50, ["27 01:30", "28 01:00", "29 00:30"]),
        ("2027-10-30T00:00", "30 2 * * *", 50, ["30 00:30", "31 00:30", "01 01:30"]),
        ("2027-10-31T01:10", "30 2 * * *", 25, ["01 01:30"]),
        ("2027-10-30T23:50", "0 * * * *", 3, ["31 00:00", "31 01:00", "31 02:00"]),
    ],
)
async def test_across_a_change_of_the_clocks_two_servers_fire_each_run_once(
    home, start, schedule, hours, utc_times
):
    home.set(start)
    await home.add(schedule)
    await home.pass_minutes(hours * 60)
    assert home.began == utc_times


async def test_after_downtime_it_catches_up_once(home):
    home.set("2027-01-01T00:30")
    await home.add("@hourly")
    home.set("2027-01-09T12:40")
    await home.wake()
    await home.pass_minutes(20)
    assert home.began == ["09 12:40", "09 13:00"]


async def test_a_run_that_is_still_going_on_is_not_overlapped(home):
    home.set("2027-01-01T00:00")
    routine_id, home.runs_end = await home.add("*/10 * * * *"), False
    await home.pass_minutes(40)
    writer = await home.log.open_writer(home.last.id)
    await writer.append(TurnEnded(turn_id=home.last.open_turns[0], outcome="completed"))
    await home.pass_minutes(10)
    assert home.began == ["01 00:10", "01 00:50"]
    history = await home.servers[1].runs(routine_id)
    assert [run.status or run.problem for run in history] == [
        "running",
        "The routine's last run is still going on.",
        "completed",
    ]


async def test_it_sleeps_until_the_next_run_but_at_most_a_minute(home):
    home.set("2027-01-01T08:00")
    await home.add("0 9 * * *", "UTC")
    assert await home.wake() == [60, 60]
    home.set("2027-01-01T08:59:45")
    assert await home.wake() == [15, 15]


async def test_a_routine_whose_time_zone_is_gone_runs_a_last_time_and_harms_no_other(home):
    home.set("2027-01-01T00:30")
    await home.add("@hourly")
    broken = RoutineDefinition(name="a", prompt="b", schedule="@hourly", timezone="Mars/Olympus")
    await home.servers[0].tables.put(broken_id := new_id(), broken, 1)
    await home.pass_minutes(30)
    assert home.began == ["01 00:40", "01 01:00"]
    assert any("Mars/Olympus" in run.problem for run in await home.servers[0].runs(broken_id))
