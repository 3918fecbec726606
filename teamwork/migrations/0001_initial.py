"""These tables exist already. Only their models have moved to this app."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import handoffs.models.messages


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0008_only_copies_share_a_card"),
        ("handoffs", "0003_handoffs_by_task"),
        ("memories", "0003_audit_person"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Channel",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("label", models.CharField(max_length=254)),
                        ("token", models.TextField(blank=True)),
                        ("topics", models.JSONField(default=list)),
                        ("server_url", models.CharField(max_length=300)),
                        ("told", models.JSONField(default=dict)),
                        ("next_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("sent_at", models.DateTimeField(null=True)),
                        ("tested_at", models.DateTimeField(null=True)),
                        ("failures", models.PositiveIntegerField(default=0)),
                        ("error", models.CharField(blank=True, max_length=300)),
                        (
                            "person",
                            models.OneToOneField(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="memories.project",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "governance_channel",
                    },
                ),
                migrations.CreateModel(
                    name="Message",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "code",
                            models.CharField(
                                default=handoffs.models.messages.new_message_code,
                                max_length=36,
                                unique=True,
                            ),
                        ),
                        (
                            "type",
                            models.CharField(
                                choices=[
                                    ("task", "Task"),
                                    ("decision", "Decision"),
                                    ("question", "Question"),
                                    ("reply", "Reply"),
                                    ("ack", "Ack"),
                                    ("done", "Done"),
                                    ("broadcast", "Broadcast"),
                                ],
                                max_length=10,
                            ),
                        ),
                        ("body", models.TextField()),
                        (
                            "status",
                            models.CharField(
                                choices=[
                                    ("pending", "Pending"),
                                    ("acked", "Acknowledged"),
                                    ("done", "Done"),
                                ],
                                default="pending",
                                max_length=10,
                            ),
                        ),
                        (
                            "at",
                            models.DateTimeField(
                                db_index=True,
                                default=django.utils.timezone.now,
                                verbose_name="when",
                            ),
                        ),
                        ("running_until", models.DateTimeField(db_index=True, null=True)),
                        ("from_headless", models.BooleanField(default=False)),
                        (
                            "project",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="memories.project",
                            ),
                        ),
                        (
                            "read_by",
                            models.ManyToManyField(related_name="+", to="governance.apikey"),
                        ),
                        (
                            "recipient",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="governance.apikey",
                            ),
                        ),
                        (
                            "sender",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="governance.apikey",
                            ),
                        ),
                        (
                            "thread",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="replies",
                                to="teamwork.message",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "handoffs_message",
                    },
                ),
                migrations.CreateModel(
                    name="Device",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("machine", models.CharField(max_length=64)),
                        ("name", models.CharField(max_length=100)),
                        ("client_version", models.CharField(max_length=40)),
                        ("skills", models.JSONField(default=dict)),
                        ("edited", models.JSONField(default=list)),
                        ("updated_at", models.DateTimeField(auto_now=True)),
                        (
                            "owner",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                    ],
                    options={
                        "db_table": "governance_device",
                        "constraints": [
                            models.UniqueConstraint(fields=("owner", "machine"), name="device_once")
                        ],
                    },
                ),
            ]
        )
    ]
