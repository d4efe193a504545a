"""Who may see and change which decks and cards. Every page and command asks here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.auth.views import redirect_to_login
from django.db.models import Exists, F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from engine.pages.visitors import is_guest
from flashcards.courses.models import CourseDeck, Membership, Role
from flashcards.decks.models import Card, Deck
from flashcards.practice.quizzes.models import Answer, Mode

Viewer = AbstractBaseUser | AnonymousUser | None


def visible_decks(user: Viewer) -> QuerySet[Deck]:
    """The public decks, the user's private ones and their courses'. None is a guest.

    A deck that is a draft, or not yet released, is seen by its course's staff, and a public draft
    by those who may share. Neither sees it while viewing a course as a student.
    """
    allowed = Q(owner=None, course=None, draft=False)
    if isinstance(user, User):
        allowed |= Q(owner=user.pk)
        if not is_guest(user):
            allowed |= _in_courses(user)
    return Deck.objects.filter(allowed, retired=False)


def _in_courses(user: User) -> Q:
    released = Q(released_at=None) | Q(released_at__lte=timezone.now())
    uses = CourseDeck.objects.filter(
        released, course__memberships__user=user.pk, course=F("deck__course")
    )
    allowed = Q(pk__in=uses.values("deck"), draft=False)
    if user.is_staff:
        places = Membership.objects.filter(user=user.pk).exclude(role=Role.STUDENT)
        allowed |= Q(course__in=places.filter(as_student=False).values("course"))
        if may_share(user):
            allowed |= Q(~Exists(places.filter(as_student=True)), owner=None, course=None)
    return allowed


def visible_cards(user: Viewer) -> QuerySet[Card]:
    """The cards of the visible decks, in course order."""
    cards = Card.objects.filter(deck__in=visible_decks(user), retired=False)
    return cards.order_by("deck__position", "deck_id", "position", "pk")


def assigned_decks(user: User) -> QuerySet[Deck]:
    """The decks, drafts included, that an assignment has put a question to the user from."""
    answers = Answer.objects.filter(attempt__user=user, attempt__mode=Mode.ASSIGNED)
    asked = Q(pk__in=answers.values("question__deck")) | Q(pk__in=answers.values("card__deck"))
    return Deck.objects.filter(asked)


def may_share(user: Viewer) -> bool:
    """Whether the user may add to the public decks, and change them."""
    wanted = [f"decks.{verb}_{noun}" for verb in ("add", "change") for noun in ("deck", "card")]
    return isinstance(user, User) and user.is_staff and user.has_perms(wanted)


def editable_decks(user: Viewer) -> QuerySet[Deck]:
    """The decks, retired or not, that the user may change as staff. No private deck is one."""
    if not isinstance(user, User) or not user.is_staff:
        return Deck.objects.none()
    if user.is_superuser:
        return Deck.objects.filter(owner=None)
    taught = Membership.objects.filter(user=user.pk, role=Role.INSTRUCTOR)
    allowed = Q(course__in=taught.values("course"))
    if may_share(user):
        allowed |= Q(course=None)
    return Deck.objects.filter(allowed, owner=None)


def may_edit(user: Viewer, deck: Deck) -> bool:
    return editable_decks(user).filter(pk=deck.pk).exists()


def members_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The view is given the user after the request. Visitors and guests are sent to sign in."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_authenticated or is_guest(request.user):
            return redirect_to_login(request.get_full_path())
        return view(request, request.user, **arguments)

    return checked
