"""What the board stores. This is a stored format: change it only with a new migration."""

from django.db import models


class Account(models.Model):
    member_id = models.TextField(unique=True)  # from the roster; the teacher's is empty
    name = models.TextField()
    learner = models.TextField(default="")  # the name in their codes, if it is another
    is_teacher = models.BooleanField(default=False)
    listed = models.BooleanField(default=False)  # on the leaderboard
    share = models.TextField(null=True, unique=True)  # the end of their shared page's address
    former_ids = models.JSONField(default=list)  # before the teacher corrected it
    removed = models.BooleanField(default=False)


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    digest = models.TextField(unique=True)
    is_invitation = models.BooleanField()  # only that signs in to the pages
    ending = models.TextField()  # its last four characters, to know it by
    time = models.DateTimeField(auto_now_add=True)


class Claim(models.Model):
    # The unique constraint's index serves for the account too.
    account = models.ForeignKey(Account, models.CASCADE, related_name="claims", db_index=False)
    lesson = models.TextField()
    kind = models.TextField()  # tests or reflection
    verified = models.BooleanField(default=False)
    time = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "lesson", "kind"], name="once")]


class Export(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="exports")
    handle = models.TextField(unique=True)  # in its file's name, and so in an audit of it
    time = models.DateTimeField()
    digests = models.JSONField(default=dict)  # of its work, by lesson id
    data = models.BinaryField()


class Version(models.Model):
    """One state of a learner's work on a lesson. Handing in adds these, and replaces none."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="versions", db_index=False)
    lesson = models.TextField()
    digest = models.TextField()
    # The first that held it. An earlier release dropped old exports, and kept what was found.
    export = models.ForeignKey(Export, models.CASCADE, null=True, related_name="+")
    time = models.DateTimeField()  # when it was first handed in
    seen = models.DateTimeField()  # and last

    # What the export says.
    status = models.TextField()
    answers = models.JSONField(default=list)
    hinted = models.JSONField(default=list)  # the clauses whose hints they opened
    revealed = models.BooleanField(default=False)

    # What the latest audit of it found.
    found = models.TextField(default="")  # a status
    mark = models.FloatField(null=True)
    verifies = models.JSONField(default=list)  # kinds of claim
    failing = models.JSONField(default=list)  # clauses
    first_clause = models.TextField(default="")  # none if the module can't be loaded
    first_failure = models.TextField(default="")
    copy_of_reference = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "lesson", "digest"], name="one_version")
        ]
