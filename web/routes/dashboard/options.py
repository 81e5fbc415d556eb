"""A job's options, as the dashboard's forms show them. They derive from JobSpec and Reading."""

from typing import Any

from fastapi import APIRouter

from plywave.common.job_spec import LIMITS, JobSpec, Reading
from plywave.common.options import OnForm, Option, options_of
from plywave.common.phrases import parts_of
from plywave.formats.readers import FORMATS
from plywave.jobs.job import Job
from plywave.scheduler.plan import limits
from plywave.web.config import CAP_SETTINGS
from plywave.web.levels import rules_offered
from plywave.web.replies import Json

router = APIRouter()

_DECLARED = options_of(Reading) | options_of(JobSpec)


@router.get("/options")
def options() -> Json:
    """Each option that has a field, in the order of the form."""
    more = {"format": [*FORMATS], "rules": rules_offered()}  # common/ cannot know these
    shown = ((name, one, one.form) for name, one in _DECLARED.items() if one.form)
    return Json([_field(name, one, form, more.get(name, [])) for name, one, form in shown])


def options_to_run_again(job: Job) -> dict[str, str | bool]:
    """A job's options, as they would be typed in the form, beside the text of its puzzle.

    That text has the name, and the budget of a solve. The job's limits may be only the server's.
    """
    changed = job.record.spec.changed_options()
    changed["tags"] = ", ".join(tag for tag in job.tags if not tag.startswith("batch:"))
    left_out = {"name", *LIMITS, *([] if job.mode == "explore" else ["budget"])}
    return {
        name: value if isinstance(value, bool) else str(value)
        for name, value in changed.items()
        if _DECLARED[name].form and name not in left_out
    }


def _field(name: str, option: Option, form: OnForm, more_choices: list[str]) -> dict[str, Any]:
    choices = [*option.value.choices, *more_choices]
    return {
        "name": name,
        "label": form.label or name.replace("_", " ").capitalize(),
        "help": parts_of(option.help),
        "hint": form.hint or str(option.default or ""),
        "kind": "choice" if choices else option.value.kind,
        "choices": {one: form.choices.get(one, one) for one in choices if one != option.default},
        "default": option.default,
        "needs_offer": form.needs_offer,
        "is_for_text": form.is_for_text,
        "is_limit": name in LIMITS,
        "cap_setting": CAP_SETTINGS.get(name),
        "measure": next((one.measure for one in limits.LIMITS if one.option == name), None),
    }
