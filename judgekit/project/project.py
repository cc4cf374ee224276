"""`judgekit.Project`: all that can be done with a project. The command line and the app only call this."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

lazy import pandas as pd

from judgekit.core.arguments import Names, PathName, several
from judgekit.core.errors import InputError, listed
from judgekit.core.progress import Progress
from judgekit.core.remedies import Command, Option
from judgekit.core.rubric import Rubric
from judgekit.formats.config.project import REPORTS, ProjectConfig, overrides_from
from judgekit.store.database import Store, open_store
lazy from judgekit.calibration.estimation import Estimates, estimate_study
lazy from judgekit.calibration.results import ExpertResult
lazy from judgekit.calibration.run import calibrate_study
lazy from judgekit.certificates.certificate import Checked
lazy from judgekit.certificates.check import checked, insist_on_project
lazy from judgekit.certificates.files import certificate_path, read_certificate
lazy from judgekit.certificates.judge import Judge
lazy from judgekit.certificates.load import load
lazy from judgekit.certificates.withdraw import withdraw_outdated
lazy from judgekit.formats.reading.headers import Headers
lazy from judgekit.formats.reading.options import Options
lazy from judgekit.formats.reading.preview import Preview, preview, with_roles
lazy from judgekit.formats.reading.sources import Source, Sources, each_source, files_in
lazy from judgekit.improve.align import align_project
lazy from judgekit.improve.modes.failure_modes import FailureModes
lazy from judgekit.improve.results import Alignment
lazy from judgekit.improve.revision import Revision
lazy from judgekit.judging.costs import Budget
lazy from judgekit.judging.summary import RunSummary
lazy from judgekit.labeling import access
lazy from judgekit.labeling.process import App
lazy from judgekit.project import rechecking, running, start, tables, trial
lazy from judgekit.project.calibrating import Calibration
lazy from judgekit.project.status import ProjectStatus, status_of
lazy from judgekit.project.watching import Watch
lazy from judgekit.release import followup
lazy from judgekit.report import Report
lazy from judgekit.report.progress import shown_progress
lazy from judgekit.store import carrying, exporting, importing, undo
lazy from judgekit.store.current import Labels
lazy from judgekit.store.judges import judge_names
lazy from judgekit.store.planning import Plan, plan
lazy from judgekit.store.study import stored_study, study_of


class Project:
    """A folder that keeps a rubric, items, labels, judges and their certificates.

    Each call reads the folder anew, so it sees what the app, a command or an editor has changed meanwhile. Calls
    work in a script and inside a notebook's running loop. Those that spend money take `max_cost`, a hard cap in
    dollars, and keep every sample that has arrived if they are stopped.

    Args:
        folder: Where judgekit.yaml is.
        who: The name that is stored beside what is added. By default, the user's.
        progress: Is told a title, how much is done, of how much, and the dollars spent. By default, that is shown.
    """

    def __init__(self, folder: PathName = ".", *, who: str = "", progress: Progress | None = None) -> None:
        self.folder, self._who, self._progress = Path(folder), who, progress
        self.folder = self.folder if self.folder == Path() else self.folder.absolute()
        ProjectConfig.at(self.folder)

    @classmethod
    def create(
        cls,
        folder: PathName = ".",
        rubric: Rubric | PathName | None = None,
        *,
        model: str | None = None,
        prompt: PathName | None = None,
    ) -> Self:
        """Start a project, and return it. No file that is already there is replaced.

        Args:
            rubric: A rubric, a file to copy, or the name of a ready-made one. By default, a starter to edit.
                With "none", experts first mark items good or bad, and the rubric is written from their notes.
            model: Add a first judge on this model, such as "openai:gpt-6-luna"; and `prompt`, its own prompt's file.
        """
        given = rubric if rubric is None or isinstance(rubric, Rubric | str) else Path(rubric)
        start.start(Path(folder), given, model, Path(prompt) if prompt else None)
        with (project := cls(folder))._open():
            return project

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    @property
    def config(self) -> ProjectConfig:
        """What the project's files say now."""
        return ProjectConfig.at(self.folder)

    @property
    def rubric(self) -> Rubric:
        return self.config.rubric

    @property
    def judges(self) -> list[str]:
        """The names of the judges: those that judgekit runs, and those whose verdicts were imported."""
        with self._open() as opened:
            return judge_names(*opened)

    def add_judge(self, name: str, **settings: Any) -> None:
        """Write a judge to judgekit.yaml, in place of any of that name. It takes any of a judge's settings there."""
        start.add_judge(self.config, name, settings)

    def preview(self, source: Source) -> Preview:
        """Return a file's first rows, and the likely role of each column, to correct and give to `import_files`."""
        return preview(source, self.rubric)

    def import_items(self, sources: Sources, **options: Any) -> importing.Receipt:
        """Add items from DataFrames or files. The options are those of `import_files`."""
        return self.import_files(sources, what="items", **options)

    def import_labels(self, sources: Sources, **options: Any) -> importing.Receipt:
        """Add experts' labels from DataFrames or files. The options are those of `import_files`."""
        return self.import_files(sources, what="labels", **options)

    def import_verdicts(self, sources: Sources, **options: Any) -> importing.Receipt:
        """Add a judge's recorded verdicts from DataFrames or files. The options are those of `import_files`."""
        return self.import_files(sources, what="verdicts", **options)

    def import_files(
        self,
        sources: Sources,
        *,
        what: str = "",
        human: Names = (),
        judge: Names = (),
        name: str = "",
        columns: Mapping[str, str] | None = None,
        roles: Mapping[str, str] | None = None,
        rename: Mapping[str, str] | None = None,
        sample: int | None = None,
        redact: bool = False,
        redact_pattern: Names = (),
        replace: bool = False,
    ) -> importing.Receipt:
        """Add whatever some DataFrames, files or folders hold, all or nothing, and return the counts.

        A certificate whose evidence this changes is withdrawn.

        Args:
            what: "items", "labels" or "verdicts", to take only those.
            human: The columns of a wide table that hold labels; and `judge`, those that hold verdicts.
            name: Whose labels or verdicts they are, if no column says.
            columns: Your own names for columns, by field: `{"output": "Reply"}`.
            roles: The role of each column, as `preview` gives them: `{"Reply": "output", "Mine": "label"}`.
            rename: The dimension for the name of a column of grades, or of a score or label in a log.
            sample: Take a stratified sample of this many items from each file.
            redact: Mask e-mail addresses, and phone and card numbers; and `redact_pattern`, these expressions too.
            replace: Take the file's word where the project differs.
        """
        if (
            (human and what == "verdicts")
            or (judge and what == "labels")
            or (what == "items" and (human or judge or name))
        ):
            names = [Option(each, "") for each in ("human", "judge", "name")]
            use = t"{names[0]} is for labels, {names[1]} for verdicts, and {names[2]} for either."
            raise InputError(use, t"For all that a sheet holds, use: {Command('import', 'FILE')}")
        given = each_source(sources)
        if not (files := [file for source in given for file in files_in(source)]):
            raise InputError(f"There is no file to import{f' in {listed(given)}' if given else ''}.")
        with self._open() as (config, store), self._showing() as progress:
            masks = redact or redact_pattern
            redactor = importing.redactor_for(self.folder, store, several(redact_pattern)) if masks else None
            options = Options(
                what,
                Headers(columns or {}),
                several(human),
                several(judge),
                name,
                rename or {},
                (),
                sample,
                redactor,
                progress,
            )
            options = with_roles(options, roles) if roles else options
            with undo.recording(store, files):
                receipt = importing.import_files(config, store, files, options, replace=replace)
            receipt.notices += withdraw_outdated(config, store)
        return receipt

    def last_import(self) -> undo.Undo | None:
        """Return the latest import, with what `undo_import` would remove; or None if there is none to undo."""
        with self._open() as (_, store):
            return undo.last_import(store)

    def undo_import(self, number: int | None = None) -> undo.Undo:
        """Remove what the latest import added, bring back what it replaced, and return the counts.

        An item that someone has worked on since stays, with that work. A certificate that rested on what is removed
        is withdrawn. Called again, this undoes the import before.

        Args:
            number: Refuse unless the latest import is still the one with this `number`.
        """
        with self._open() as (config, store):
            undone = undo.undo_import(store, config.rubric, number)
            withdraw_outdated(config, store)
        return undone

    def export(
        self, what: str, file: PathName, *, history: bool = False, voted: bool = False, replace: bool = False
    ) -> int:
        """Write the "items", "labels", "verdicts" or "notes" to a .csv, .tsv, .xlsx or .jsonl file. Return the rows.

        Args:
            history: Also the labels that were revised, with who gave each and when.
            voted: A row for each verdict, not each sample.
            replace: Overwrite the file if it is there.
        """
        with self._open() as opened:
            return tables.export(*opened, what, Path(file), history=history, voted=voted, replace=replace)

    def items(self) -> pd.DataFrame:
        """Return a row for each item."""
        with self._open() as (_, store):
            return tables.as_frame(exporting.item_table(store))

    def labels(self, *, history: bool = False) -> pd.DataFrame:
        """Return a row for each expert's latest label; with `history`, for each that was ever given."""
        with self._open() as opened:
            return tables.as_frame(exporting.label_table(*opened, history=history))

    def verdicts(self, *, voted: bool = True) -> pd.DataFrame:
        """Return a row for each voted verdict, or else for each sample. It holds the holdout, so tune nothing on it."""
        with self._open() as opened:
            return tables.as_frame((exporting.verdict_table if voted else exporting.sample_table)(*opened))

    def disagreements(self, judge: str | None = None) -> pd.DataFrame:
        """Return a row for each dev item where a stored verdict is not the experts' label, the widest misses first.

        As after a report, a judge that is added or changed from then on is gated on the holdout alone.
        """
        with self._open() as opened:
            return tables.as_frame(tables.disagreement_table(*opened, judge))

    def carry_over(self, dimension: str, old_name: str | None = None) -> carrying.Carried:
        """Count a dimension's stale labels again, after an edit or a renaming that left their meaning alone."""
        with self._open() as (config, store):
            return carrying.carry_over(store, config.rubric, dimension, old_name)

    def run(
        self,
        judge: str | None = None,
        *,
        max_cost: float | None = None,
        batch: bool = False,
        wait: bool = True,
        abandon_batches: bool = False,
    ) -> dict[str, RunSummary]:
        """Grade every item with one judge or all, reusing stored samples. Return what was done with each.

        Args:
            batch: Use the provider's Batch API, at half the price. Unless `wait`, only submit and collect.
            abandon_batches: First give up on the batches that are open.
        """
        budget = Budget(max_cost)
        with self._open() as (config, store), self._showing() as progress:
            judges = running.to_run(config, judge, budget)
            for each in judges if abandon_batches else ():
                running.abandon_batches(store, each)
            return {j.name: running.run(config, store, j, budget, progress, batch=batch, wait=wait) for j in judges}

    def try_judge(
        self, judge: str | None = None, items: int = 3, *, max_cost: float | None = None
    ) -> dict[str, list[trial.Exchange]]:
        """Ask one judge or all about the first `items`. Return each request, its reply, its reading and its cost."""
        budget = Budget(max_cost)
        with self._open() as (config, store), self._showing() as progress:
            judges = running.to_run(config, judge, budget)
            return {each.name: trial.try_judge(config, store, each, budget, progress, items) for each in judges}

    def dry_run(self, judge: str | None = None, *, batch: bool = False) -> dict[str, running.CostEstimate]:
        """Return how many requests `run` would send for each judge, and at about what cost. Nothing is sent."""
        with self._open() as (config, store):
            judges = running.to_run(config, judge, Budget())
            return {each.name: running.estimate_cost(store, each, batch=batch) for each in judges}

    def calibrate(
        self,
        judge: str | None = None,
        *,
        gate: Mapping[str, object] | None = None,
        waive: Names = (),
        max_cost: float | None = None,
        fresh: bool = False,
        reveal: int = 0,
        out: PathName | None = None,
    ) -> Report:
        """Measure one judge or all against the labels, write the certificates and the report, and return the report.

        Args:
            gate: Thresholds for every dimension that does not set its own: `{"min_agreement": 0.7}`.
            waive: Checks that do not count towards the outcome. The certificate says that they were waived.
            fresh: Draw new samples in place of the stored ones.
            reveal: First move this many holdout groups to dev, for good.
            out: Where the report goes, if not to reports/.
        """
        with self._open() as opened, self._showing() as progress:
            calibration = Calibration(*opened, overrides_from(gate, several(waive)), Budget(max_cost), progress)
            report = Report(**vars(calibration.certify(judge, fresh=fresh, reveal=reveal)))
        report.save(out or self.folder / REPORTS)
        return report

    def experts(self) -> dict[str, ExpertResult]:
        """Return, for each dimension, how well the experts agree with each other."""
        with self._open() as (config, store):
            study = study_of(store, config.rubric, Labels(store, config.rubric), origin="human")
        return calibrate_study(study, config.settings.gate).humans

    def status(self, *, brief: bool = False) -> ProjectStatus:
        """Return the counts of items and labels, where each judge stands, and the next step.

        Unless `brief`, its `settling` says how close the labels are to settling each judge, by the stored verdicts.
        """
        with self._open() as opened:
            return status_of(*opened, brief=brief)

    def watch(self) -> Watch:
        """Return a function that gives `status().settling`, and is quick enough to call after every label."""
        return Watch(self.folder.resolve(), self._who)

    def check(self, judge: str, dimensions: Names | None = None) -> Checked:
        """Check a judge's certificate, as `judgekit.check` does."""
        return checked(certificate_path(self.folder, judge), None if dimensions is None else several(dimensions))

    def load(self, judge: str, *, dimensions: Names | None = None, provisional: bool = False) -> Judge:
        """Return a certified judge, as `judgekit.load` does. It is refused too if the project has changed it since."""
        with self._open() as (config, store):
            withdraw_outdated(config, store)
        loaded = load(path := certificate_path(self.folder, judge), dimensions=dimensions, provisional=provisional)
        insist_on_project(read_certificate(path), config)
        return loaded

    def recheck(self, judge: str | None = None, *, max_cost: float | None = None) -> dict[str, rechecking.Recheck]:
        """Look for a changed model or changed traffic, and renew or revoke one certificate or all.

        Returns what became of each. Its report is in reports/recheck-JUDGE/.
        """
        budget, found = Budget(max_cost), {}
        with self._open() as (config, store), self._showing() as progress:
            withdraw_outdated(config, store)
            for name, certificate in rechecking.certified_judges(config).items():
                if judge in (None, name):
                    found[name], results = rechecking.recheck(config, store, certificate, budget, progress)
                    Report(**vars(results)).save(self.folder / REPORTS / f"recheck-{name}")
        if not found:
            cause = f"There is no certified live judge{f' {judge}' if judge else ''}."
            raise InputError(cause, t"First: {Command('calibrate')}")
        return found

    def align(
        self,
        judge: str | None = None,
        *,
        max_cost: float | None = None,
        rewrite: bool = True,
        rewriter: str | None = None,
    ) -> Alignment:
        """Try ways to improve one judge or all on dev, and make the one judge that is recommended.

        It first prints its cap, which is $5 unless `max_cost` is given. `calibrate` gates the judge on the holdout.

        Args:
            rewrite: Try rewriting the prompt.
            rewriter: The judge whose model rewrites it, or PROVIDER:MODEL. By default, the judge's own model.
        """
        with self._open() as opened, self._showing() as progress:
            return align_project(*opened, progress, only=judge, max_cost=max_cost, rewrite=rewrite, rewriter=rewriter)

    def modes(self) -> FailureModes:
        """Return the experts' notes, with ways to group them into failure modes and to make a dimension of one."""
        return FailureModes(self.folder, self._who, self._showing)

    def revise(self, judge: str, dimension: str) -> Revision:
        """Return a judge's misses on a dimension, with ways to correct a label, or to try and accept new criteria."""
        return Revision(self.config, judge, dimension, self._who, self._showing)

    def estimate(self, judge: str | None = None, *, other_items: bool = False) -> Estimates:
        """Return each dimension's pass rate, mean or win rate, corrected for the errors of one judge or of all.

        Args:
            other_items: The labels are from a calibration, not a sample of the items to estimate.
        """
        with self._open() as opened:
            return estimate_study(stored_study(*opened, judge), other_items=other_items)

    def plan(self, judge: str | None = None, *, doubtful: bool = False, failure_rate: float | None = None) -> Plan:
        """Have the app serve the items that tell most, going by stored verdicts. Return the size of each stratum.

        The result's `labels_needed` says how many labels a judge of kappa 0.7, 0.8 and 0.9 typically takes.

        Args:
            doubtful: Serve first the items on which samples or judges split, for reviewing part of a judge's work.
            failure_rate: The share of items that fail. By default, that of the labels, else of the verdicts.
        """
        with self._open() as opened:
            return plan(*opened, judge, doubtful=doubtful, failure_rate=failure_rate)

    def label(self, *, port: int | None = None, name: str = "lead") -> App:
        """Start the labeling app beside this program. The result has the lead's `link`, and `stop()`."""
        return App(self.folder, port, name)

    def invite(self, name: str, *, lead: bool = False) -> str:
        """Return a new personal link to the labeling app. A `lead` may also adjudicate, import and invite."""
        with self._open() as (_, store):
            return access.invite(store, name, lead=lead)

    def revoke(self, name: str) -> int:
        """End all of a person's links, and return how many. Their labels stay."""
        with self._open() as (_, store):
            return access.revoke(store, name)

    def review(self, results: PathName, runs: Names = ()) -> int:
        """Queue the failed runs of an evaluation's folder, or some of them, for experts. Return how many are new."""
        with self._open() as (_, store):
            return followup.review(Path(results), store, several(runs), self.folder)

    @contextmanager
    def _open(self) -> Iterator[tuple[ProjectConfig, Store]]:
        config = self.config
        with open_store(config.database, self._who) as store:
            yield config, store

    def _showing(self) -> AbstractContextManager[Progress]:
        return nullcontext(self._progress) if self._progress else shown_progress()
