import threading
import time
from collections import deque
from collections.abc import Callable
from functools import wraps
from typing import Any


class RateLimitError(Exception):
    """Raised when a caller has used up its allowance."""

    def __init__(self, retry_after: float) -> None:
        super().__init__(f"try again in {retry_after:.1f} s")
        self.retry_after = retry_after


class RateLimiter:
    """Decides whether a request may go ahead now."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()

    def acquire(self, wait: bool = False) -> None:
        """Take one request from the allowance, or wait until there is one."""
        while True:
            with self._lock:
                delay = self._reserve(self._clock())
            if not delay:
                return
            if not wait:
                raise RateLimitError(delay)
            time.sleep(delay)

    def _reserve(self, now: float) -> float:
        raise NotImplementedError


class TokenBucket(RateLimiter):
    """Allows short bursts, and refills at a steady rate."""

    def __init__(self, rate: float, capacity: int) -> None:
        super().__init__()
        self.rate = rate
        self.capacity = capacity
        self._tokens = float(capacity)
        self._updated = self._clock()

    def _reserve(self, now: float) -> float:
        earned = (now - self._updated) * self.rate
        self._tokens = min(self.capacity, self._tokens + earned)
        self._updated = now
        if self._tokens < 1:
            return (1 - self._tokens) / self.rate
        self._tokens -= 1
        return 0.0


class SlidingWindow(RateLimiter):
    """Allows at most `limit` requests in any span of `seconds`."""

    def __init__(self, limit: int, seconds: float) -> None:
        super().__init__()
        self.limit = limit
        self.seconds = seconds
        self._times: deque[float] = deque()

    def _reserve(self, now: float) -> float:
        while self._times and self._times[0] <= now - self.seconds:
            self._times.popleft()
        if len(self._times) >= self.limit:
            return self._times[0] + self.seconds - now
        self._times.append(now)
        return 0.0


class PerClient:
    """Keeps a separate limiter for each client."""

    def __init__(self, make: Callable[[], RateLimiter]) -> None:
        self._make = make
        self._limiters: dict[str, RateLimiter] = {}

    def acquire(self, client: str, wait: bool = False) -> None:
        if client not in self._limiters:
            self._limiters.setdefault(client, self._make())
        self._limiters[client].acquire(wait)


def throttled(limiter: RateLimiter) -> Callable[..., Any]:
    """Make a function wait for the limiter before each call."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            limiter.acquire(wait=True)
            return function(*args, **kwargs)

        return call

    return decorate
