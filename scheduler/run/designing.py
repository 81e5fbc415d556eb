"""The recorder of a pack of new boards. They stay in memory, with no job in SQL."""

from plywave.common.job_spec import JobSpec
from plywave.scheduler.engines.base import Engine
from plywave.scheduler.plan.designing import Designs, design
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.run.recorder import Recorder
from plywave.worker.protocol.messages import Description, Wish
from plywave.worker.protocol.sealing import seal

_TOKEN = "designs"


class DesignRecorder(Recorder):
    def __init__(self, spec: JobSpec, wish: Wish, wanted: int, engine: Engine) -> None:
        super().__init__(spec, _TOKEN, engine.store(_TOKEN))
        self.found, self._wish, self._wanted = Designs(), wish, wanted

    def open(self) -> Plan[None]:
        self.store.open(seal(Description(self.spec, chunk_size=1, page_size=1)))
        may_give_up = self.spec.time_limit is None
        return design(self.token, self._wish, self._wanted, may_give_up, self.found)

    def hand_in(self, blobs: set[str]) -> None:
        self.store.delete(blobs)  # they hold nothing but their reports
