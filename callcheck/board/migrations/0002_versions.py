"""Keeps each version of a learner's work, where only their latest export's was kept."""

import io
from pathlib import Path
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from callcheck.board.versions import versions_in
from callcheck.classroom.submission import read_submission

# A failing mark depends on the clauses that weren't written, which weren't stored.
MARKS = {"passed": 10, "todo": 0, "failing": None}


def carry_over(apps: Any, editor: Any) -> None:
    for account in apps.get_model("board", "Account").objects.all():
        held = {}
        for export in account.exports.order_by("time"):
            found = versions_in(read_submission(Path("export.zip"), io.BytesIO(export.data)))
            export.digests = {id: fields["digest"] for id, fields in found.items()}
            export.save(update_fields=["digests"])
            for id, fields in found.items():
                held[export.time, id], _ = account.versions.update_or_create(
                    lesson=id,
                    digest=fields["digest"],
                    defaults={"seen": export.time},
                    create_defaults=fields | {"export": export} | at(export.time),
                )
        for finding in account.findings.all():
            id, time = finding.lesson, finding.handed_in
            verified = account.claims.filter(lesson=id, verified=True)
            kinds = list(verified.values_list("kind", flat=True))
            if not (version := held.get((time, id))):
                if finding.status == "todo" and not kinds:
                    continue
                # Its export was dropped, or handed in again and given a later time.
                version = account.versions.create(lesson=id, status=finding.status, **at(time))
            account.versions.filter(pk=version.pk).update(
                found=finding.status,
                mark=MARKS[finding.status],
                verifies=kinds,
                failing=finding.failing,
                copy_of_reference=finding.copy_of_reference,
            )
    editor.connection.check_constraints()  # PostgreSQL alters no table that has checks pending


def at(time: object) -> dict[str, object]:
    return {"time": time, "seen": time}


class Migration(migrations.Migration):
    dependencies = [
        ("board", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="former_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="account",
            name="removed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="export",
            name="digests",
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lesson", models.TextField()),
                ("digest", models.TextField()),
                ("time", models.DateTimeField()),
                ("seen", models.DateTimeField()),
                ("status", models.TextField()),
                ("answers", models.JSONField(default=list)),
                ("hinted", models.JSONField(default=list)),
                ("revealed", models.BooleanField(default=False)),
                ("found", models.TextField(default="")),
                ("mark", models.FloatField(null=True)),
                ("verifies", models.JSONField(default=list)),
                ("failing", models.JSONField(default=list)),
                ("first_clause", models.TextField(default="")),
                ("first_failure", models.TextField(default="")),
                ("copy_of_reference", models.BooleanField(default=False)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="board.account",
                    ),
                ),
                (
                    "export",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="board.export",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                fields=("account", "lesson", "digest"), name="one_version"
            ),
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveField(model_name="export", name="audited"),
        migrations.DeleteModel(name="Finding"),
        migrations.DeleteModel(name="Work"),
    ]
