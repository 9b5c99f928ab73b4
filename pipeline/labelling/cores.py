"""How many threads are worth starting."""

import os
from pathlib import Path


def _quota(group: Path) -> float:
    """The cores that one control group allows, under either version of cgroups."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        try:
            quota, period = " ".join((group / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota.isdigit():
            return int(quota) / int(period)
    return float("inf")


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that this process may use, within its affinity and its cgroup's CPU limit."""
    cores: float = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own = Path(name.lstrip("/"))
            mount = root / "sys/fs/cgroup" / controllers
            cores = min(cores, *(_quota(mount / group) for group in (own, *own.parents)))
    return max(1, int(cores))
