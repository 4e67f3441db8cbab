"""Defers termination signals to polling points, so that none can abort a cleanup."""

import signal

received_signals: list[int] = []


def defer_signals() -> None:
    numbers = [signal.SIGINT, signal.SIGTERM]
    # `nohup` ignores SIGHUP.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda received, _: received_signals.append(received))


def raise_if_interrupted() -> None:
    if received_signals:
        raise KeyboardInterrupt
