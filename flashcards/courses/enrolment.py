"""Taking a place in a course, and leaving it.

Staff never attach an account to a course. They keep a place for a person, held by a stand-in
user who cannot sign in, and whoever opens its invitation moves it to an account of their own.
"""

import secrets

from django.contrib.auth.models import User
from django.db import transaction

from engine.sheet.refusal import Refusal
from flashcards.courses.models import INVITED_PREFIX, Membership, Role


def stand_in(email: str) -> User:
    """An unsaved user who holds a place until its invitation is accepted."""
    user = User(username=INVITED_PREFIX + secrets.token_hex(12), email=email)
    user.set_unusable_password()
    return user


@transaction.atomic
def accept(invited: User, user: User) -> list[Membership]:
    """Give the user what was kept for the invited person. That spends the invitation."""
    if not User.objects.select_for_update().filter(pk=invited.pk).exists():
        raise Refusal("This invitation has already been used.")
    places = list(invited.memberships.select_related("course"))
    for place in places:
        if held := user.memberships.filter(course=place.course).first():
            _check_same_person(held, place)
            place.student_id = place.student_id or held.student_id
            place.extra_time = max(place.extra_time, held.extra_time)
            held.delete()
        place.user = user
        place.save()
    user.user_permissions.add(*invited.user_permissions.all())
    invited.delete()
    update_staff_status(user)
    return places


def _check_same_person(held: Membership, place: Membership) -> None:
    differs = held.student_id and place.student_id and held.student_id != place.student_id
    if held.role == Role.INSTRUCTOR or (held.is_staff and not place.is_staff) or differs:
        raise Refusal(
            f"You already have another place in {place.course}. If this invitation is for "
            "someone else, pass it on; if not, ask the instructor to correct the roster."
        )


@transaction.atomic
def remove(member: Membership) -> None:
    """The account and its attempts stay, and count again if the person comes back."""
    member.delete()
    if member.is_invited:
        member.user.delete()
    else:
        update_staff_status(member.user)


def update_staff_status(user: User) -> None:
    """The admin is open to those who have something to do in it."""
    teaches = user.memberships.exclude(role=Role.STUDENT).exists()
    granted = user.is_superuser or user.user_permissions.exists() or user.groups.exists()
    user.is_staff = teaches or granted
    user.save(update_fields=["is_staff"])
