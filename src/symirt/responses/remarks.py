"""Notes and warnings that are gathered while reading, for the summary."""

from dataclasses import dataclass, field, replace

from symirt.responses.types import Responses


@dataclass
class Remarks:
    """What the summary will say. It is saved with the fit, so it names no person."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def remarked(responses: Responses, remarks: Remarks) -> Responses:
    if not (remarks.notes or remarks.warnings):
        return responses
    notes, warnings = (*responses.notes, *remarks.notes), (*responses.warnings, *remarks.warnings)
    return replace(responses, notes=notes, warnings=warnings)
