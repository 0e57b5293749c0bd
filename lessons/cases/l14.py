"""Sets up cases for lesson 14's review. The model is the lesson's scripted one."""

from types import ModuleType
from typing import Any

from callcheck.replay import traffic
from lessons.worlds.clerk import Clerk
from lessons.worlds.orders import rows, sample_shop


class Shop:
    """The lesson's shop. Ada has o1 (desk lamps) and o2 (a kettle), and o3 is Bo's."""

    def __init__(self, code: ModuleType) -> None:
        self.code, self.db = code, sample_shop()
        self.asked: list[str] = []  # the order of each question to the customer
        self.mails: list[str] = []  # and of each mail that went out
        self.requests: list[Any] = []  # what the model was sent

    def serve(
        self,
        request: str,
        habit: str = "careful",
        *,
        customer: str = "Ada",
        answer: object = True,
        mail_error: Exception | None = None,
        **model: Any,
    ) -> Any:
        """Call `serve`. `model` may have the scripted model's `first` calls, and its `tokens`."""

        def confirm(wanted: Any) -> object:
            self.asked.append(wanted.order_id)
            return answer

        def send_mail(made: Any) -> None:
            if mail_error:
                raise mail_error
            self.mails.append(made.order_id)

        client = Clerk(habit, **model).client()
        report = self.code.serve(client, "scripted", self.db, customer, request, confirm, send_mail)
        self.requests += [exchange["request"] for exchange in traffic(client)]
        return report

    @property
    def held(self) -> list[str]:
        """The order of each reservation in the database."""
        return [row["order_id"] for row in rows(self.db, "reservations")]
