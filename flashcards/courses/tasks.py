"""What the task worker does for courses, so that no request waits for it."""

import logging
from random import Random
from smtplib import SMTPRecipientsRefused

from django.contrib.auth.models import User
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils import timezone
from django_tasks import task

from engine.pages.tasks import LONG_QUEUE
from flashcards.courses import links
from flashcards.courses.models import Assignment, Course, Membership, is_invited
from flashcards.courses.variants import fill_pool

MAIL_BATCH = 20  # A dropped connection holds up only its own batch.

logger = logging.getLogger(__name__)


@task(queue_name=LONG_QUEUE)
def draw_variants(course_id: int) -> None:
    coming = Assignment.objects.filter(course=course_id, closes_at__gt=timezone.now())
    for assignment in coming.filter(published=True).order_by("opens_at"):
        fill_pool(assignment, Random())


def draw_ahead(course: Course) -> None:
    if course.assignments.filter(published=True, closes_at__gt=timezone.now()).exists():
        draw_variants.enqueue(course.pk)


@task()
def send_links(user_ids: list[int], site: str) -> None:
    """Email each person an invitation or, if they have an account, a link to reset its password."""
    with get_connection() as connection:
        for user in User.objects.filter(pk__in=user_ids, is_active=True).exclude(email=""):
            places = Membership.objects.filter(user=user)
            invited = is_invited(user)
            context = {
                "person": user,
                "place": places.first(),
                "link": site + (links.invitation(user) if invited else links.reset(user, user)),
                "days": (links.INVITATION_LASTS if invited else links.RESET_LASTS).days,
            }
            name = "invitation" if invited else "reset"
            subject, _, body = render_to_string(f"courses/{name}.txt", context).partition("\n\n")
            subject = " ".join(subject.split())
            try:
                EmailMessage(subject, body, to=[user.email], connection=connection).send()
            except SMTPRecipientsRefused:  # It stays listed as not sent.
                logger.warning("The mail server refused the address %s.", user.email)
                continue
            if invited:
                places.update(emailed_at=timezone.now())


def email_links(user_ids: list[int], site: str) -> None:
    for start in range(0, len(user_ids), MAIL_BATCH):
        send_links.enqueue(user_ids[start : start + MAIL_BATCH], site)
