"""Generated requests, valid and invalid, against every call of the OpenAPI document."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = int(os.environ.get("API_EXAMPLES", 4))


def in_safe_order(operation):
    """Deletions come last, and the widest of them at the very end."""
    return operation.method == "delete", -len(operation.path)


def test_the_api_has_no_server_error(app, stocked, token, subtests):
    headers = {"Authorization": f"Bearer {token}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app, headers=headers)
    schema.validate()
    operations = sorted((found.ok() for found in schema.get_all_operations()), key=in_safe_order)
    assert len(operations) > 50
    for operation in operations:
        with subtests.test(operation.label):
            exercise(operation, stocked | {"job": 1, "entry": 1}, headers)


def exercise(operation, existing, headers):
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(
        st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode),
        st.integers(0, 4),
    )
    def check(case, chance):
        # A made-up name would end most requests at a 404.
        if chance < 4 and case.path_parameters:
            case.path_parameters.update(
                {k: v for k, v in existing.items() if k in case.path_parameters}
            )
        case.call_and_validate(
            headers=headers, checks=[not_a_server_error, response_schema_conformance]
        )

    check()
