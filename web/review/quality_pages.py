"""What finished reviews say of the project's suggestions."""

from collections.abc import Sequence
from datetime import timedelta

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from markupsafe import Markup

from temos.shared.core.roles import Role
from temos.shared.exports.tables import TABLE_FORMATS
from temos.shared.operations import project_settings
from temos.shared.review import advice, audit, review_quality
from temos.shared.review.advice import Advice
from temos.shared.review.review_quality import Period
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.context import current_project, label_language, read, service
from temos.web.core.plots import Axis, Curve, line_plot
from temos.web.review.intake import resume_acceptance, withdraw_accepted

blueprint = Blueprint("quality", __name__)


@blueprint.get("/projects/<project>/quality")
@allow(Role.INDEXER)
def index(project: Project) -> str:
    if not project.thesaurus_blob:
        return render_template("thesaurus/missing.html", heading=_("Quality"))
    thesaurus = service().thesaurus(project)
    with read() as session:
        quality = review_quality.report(session, project)
        figures = audit.figures(session, project)
    return render_template(
        "review/quality.html",
        quality=quality,
        audit=figures,
        formats=TABLE_FORMATS,
        plot=_plot(quality.periods, project.precision_target) if quality.periods else None,
        excluded=project.policy.excluded,
        thesaurus=thesaurus,
        language=label_language(project, thesaurus),
    )


@blueprint.post("/projects/<project>/quality/exclude")
@allow(Role.ADMINISTRATOR)
def exclude(project: Project) -> ResponseReturnValue:
    named = {"excluded": [request.form.get("uri", "")]}
    project_settings.change(service(), project.id, {}, exclude=named)
    flash(_("The descriptor is excluded."))
    return redirect(url_for(".index"), 303)


@blueprint.post("/projects/<project>/quality/withdraw")
@allow(Role.ADMINISTRATOR)
def withdraw(project: Project) -> ResponseReturnValue:
    count = withdraw_accepted(project, request.form.get("since", ""))
    flash(_("Documents sent back to review: %(count)s", count=count))
    return redirect(url_for(".index"), 303)


@blueprint.post("/projects/<project>/quality/resume")
@allow(Role.ADMINISTRATOR)
def resume(project: Project) -> ResponseReturnValue:
    resume_acceptance(project)
    flash(_("Automatic acceptance is resumed."))
    return redirect(url_for(".index"), 303)


@blueprint.app_template_global()
def acceptance_state() -> tuple[str, str | None]:
    with read() as session:
        return audit.state_of(session, current_project())


@blueprint.app_template_global()
def project_advice() -> Advice | None:
    with read() as session:
        return advice.for_project(session, current_project())


def _plot(periods: Sequence[Period], target: float | None) -> Markup:
    step = max(1, -(-(periods[-1].start - periods[0].start).days // 3))
    first = periods[-1].start - timedelta(3 * step)
    days = range(0, 3 * step + 1, step)
    # The last label would not fit, and the axis shows the year often enough without it.
    ticks = [(day, f"{first + timedelta(day)}" if day < days[-1] else "") for day in days]
    points = [((it.start - first).days, it.precision) for it in periods if it.precision is not None]
    lines = [Curve(_("Reviewed precision"), points)]
    if target:
        lines.append(Curve(_("Precision target"), [(0, target), (days[-1], target)]))
    axes = Axis(_("Date of the review"), ticks), Axis.of_shares(_("Precision"))
    return line_plot(_("Reviewed precision over time"), *axes, lines)
