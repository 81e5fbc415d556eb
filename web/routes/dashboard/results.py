"""A job's results as files, each the same as a command writes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from plywave.common.units import from_digits
from plywave.jobs.tables import levels_table
from plywave.web.downloads import Csv, attachment, csv_file
from plywave.web.lanes import TheLanes
from plywave.web.schemas.requests import Digits, TheJob

router = APIRouter(prefix="/jobs/{id}")


@router.get("/levels.csv", response_class=Csv)
async def levels(job: TheJob, lanes: TheLanes) -> Csv:
    name = f"job-{job.id}-levels.csv"
    return await lanes.run(lambda: csv_file(name, levels_table(job)))


@router.get("/animation", response_class=Response)
async def animation(
    job: TheJob,
    lanes: TheLanes,
    format: Literal["svg", "gif"] = "svg",
    rank: Annotated[Digits, Query()] = "0",
) -> Response:
    def draw() -> Response:
        solution, headers = job.solution(from_digits(rank)), attachment(f"job-{job.id}.{format}")
        if format == "svg":
            return Response(solution.to_svg(), headers=headers, media_type="image/svg+xml")
        return Response(solution.to_gif(), headers=headers, media_type="image/gif")

    return await lanes.run(draw)


@router.get("/page.html", response_class=HTMLResponse)
async def page(
    job: TheJob, lanes: TheLanes, rank: Annotated[Digits, Query()] = "0"
) -> HTMLResponse:
    headers = attachment(f"job-{job.id}.html")
    return await lanes.run(lambda: HTMLResponse(job.to_html(from_digits(rank)), headers=headers))


@router.get("/export", response_class=FileResponse)
async def export(job: TheJob, lanes: TheLanes) -> FileResponse:
    """The job's export file. It goes by way of the disk, since it may be larger than memory."""
    folder = TemporaryDirectory(prefix="plywave-")
    file = Path(folder.name, f"job-{job.id}.plywave")

    def write() -> None:
        with file.open("wb") as opened:
            job.export_to(opened)

    try:
        await lanes.run(write)
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(
        file,
        headers=attachment(file.name),
        media_type="application/zip",
        background=BackgroundTask(folder.cleanup),
    )
