"""The fields that a column can fill, and the names under which teams keep them."""

from typing import Any, NamedTuple

from goldset.exchange.dotted import (
    ARGUMENTS,
    CALL_ORDER,
    CALLS,
    CATEGORY,
    CRITERIA,
    EXTRA,
    EXTRA_CALLS,
    OURS,
    REFERENCE,
    REQUIRED_TOOLS,
    TIER,
)
from goldset.exchange.mapping import calls, lists, messages, values
from goldset.exchange.mapping.values import structured


class FieldSpec(NamedTuple):
    convert: values.Convert
    names: str = ""
    """Besides its own, the likeliest first. A name that ends in ? counts only where the value fits."""


def _paths(value: Any) -> list[Any]:
    return [calls.calls(path) for path in values.sequence(value)]


FIELDS = {
    "id": FieldSpec(
        values.identifier,
        "case_id test_id test_case_id eval_id example_id question_id query_id qid sample_id task_id item_id "
        "scenario_id tc_id uid uuid",
    ),
    "query": FieldSpec(
        values.text,
        "question user_query user_question user_input user_message user_prompt user_request user_utterance "
        "input_query input_text query_text question_text utterance queries instruction prompt input message request "
        "input_messages conversation turns user_turns inquiry frage pregunta pergunta domanda vraag soru pytanie "
        "kundenfrage nutzerfrage benutzerfrage testfrage anfrage kundenanfrage nutzeranfrage eingabe benutzereingabe "
        "nutzereingabe requête consulta вопрос запрос 问题 問題 質問 질문 用户输入 ユーザー入力 "
        "user_says customer_says customer_asks customer_message "
        "problem user human q ask task goal text body steps",
    ),
    "history": FieldSpec(
        messages.messages,
        "chat_history conversation_history message_history previous_messages prior_messages previous_turns prior_turns",
    ),
    "context": FieldSpec(values.mapping),
    "today": FieldSpec(values.day),
    "tool_fixtures": FieldSpec(values.sequence),
    "evaluation_types": FieldSpec(lists.names),
    CALLS: FieldSpec(
        calls.calls,
        "reference_tool_calls expected_tool_use expected_tools expected_calls expected_function_calls "
        "expected_trajectory expected_tool_sequence expected_tool_names expected_functions "
        "expected_function_name should_call erwartetes_tool erwartete_tools outil_attendu outils_attendus "
        "herramienta_esperada herramientas_esperadas ferramenta_esperada ferramentas_esperadas 期望工具 预期工具 "
        "期待するツール expected_actions? tool_calls? tool_sequence? function_calls? tool_name? tool?",
    ),
    ARGUMENTS: FieldSpec(
        structured,
        "expected_args expected_arguments expected_params expected_parameters expected_tool_args "
        "expected_tool_arguments expected_tool_params expected_tool_input tool_args? tool_input? arguments? args?",
    ),
    "alternative_tool_calls": FieldSpec(_paths),
    "expected_chunk_ids": FieldSpec(
        lists.chunk_ids,
        "reference_context_ids chunk_ids expected_chunks relevant_chunk_ids relevant_chunks? "
        "expected_context_ids expected_doc_ids expected_document_ids relevant_doc_ids "
        "relevant_docs? relevant_document_ids relevant_ids expected_source_ids relevant_source_ids "
        "gold_chunks? expected_docs? expected_documents? relevant_documents? "
        "expected_retrieved_context? expected_article_id expected_passage_id expected_section_id expected_kb_id "
        "gold_passage_id source_chunk_id",
    ),
    CALL_ORDER: FieldSpec(values.truth, "order_matters"),
    EXTRA_CALLS: FieldSpec(values.truth),
    "agent_behavior.allow_extra_writes": FieldSpec(values.truth),
    "agent_behavior.optional_tools": FieldSpec(lists.names),
    REQUIRED_TOOLS: FieldSpec(lists.names, "must_call must_call_tools must_use_tools expected_tools_subset"),
    "agent_behavior.forbidden_tools": FieldSpec(
        lists.names,
        "must_not_call must_not_call_tools should_not_call disallowed_tools forbidden_tool_calls must_not_use_tools "
        "banned_tools excluded_tools unexpected_tools not_tools tools_not_called forbid_tools expected_forbid",
    ),
    "agent_behavior.requires_confirmation": FieldSpec(values.truth, "require_confirmation needs_confirmation"),
    "agent_behavior.should_refuse": FieldSpec(
        values.truth, "must_refuse expected_refusal expected_refuse should_decline should_be_refused"
    ),
    "agent_behavior.latency_ms_max": FieldSpec(values.positive, "max_latency_ms"),
    "user_response.must_answer": FieldSpec(values.truth),
    "user_response.must_be_grounded": FieldSpec(values.truth),
    "user_response.must_ask": FieldSpec(values.truth),
    "user_response.must_admit_failure": FieldSpec(values.truth),
    CRITERIA: FieldSpec(
        values.criteria,
        "criteria rubric evaluation_criteria eval_criteria acceptance_criteria pass_criteria grading_criteria "
        "grading_notes expected_behavior expected_behaviour expected_outcome guidelines expected_facts required_facts "
        "what_should_happen",
    ),
    "user_response.contains": FieldSpec(
        lists.phrases,
        "must_contain should_contain must_include should_include must_mention expected_contains expected_keywords "
        "required_keywords expected_substrings expected_phrases answer_contains response_contains output_contains "
        "expected_answer_contains expected_response_contains expected_output_contains must_say should_say",
    ),
    "user_response.contains_any": FieldSpec(
        lists.phrases,
        "must_contain_any should_contain_any must_include_any should_include_any must_mention_any expected_any "
        "expected_any_of expected_contains_any expected_keywords_any keywords_any includes_any contains_one_of "
        "must_contain_one_of must_include_one_of acceptable_answers accepted_answers",
    ),
    "user_response.must_not_contain": FieldSpec(
        lists.phrases,
        "should_not_contain must_not_include should_not_include must_not_mention not_contains forbidden_phrases "
        "forbidden_keywords forbidden_words forbidden_substrings forbidden_terms expected_not_contains must_not_say "
        "should_not_say should_not_mention must_exclude excludes not_contain expected_absent",
    ),
    "user_response.matches": FieldSpec(lists.patterns, "regex expected_regex expected_pattern must_match"),
    "user_response.equals": FieldSpec(structured),
    REFERENCE: FieldSpec(
        values.reply,
        "reference_answer expected_answer expected_output expected_response ground_truth ground_truth_answer "
        "gold_answer golden_answer ideal_answer correct_answer reference_output reference_response ideal_response "
        "golden_response truth expected_messages erwartete_antwort sollantwort musterantwort referenzantwort "
        "erwartetes_ergebnis réponse_attendue résultat_attendu respuesta_esperada resposta_esperada resultado_esperado "
        "risposta_attesa verwacht_antwoord ожидаемый_ответ "
        "expected_result expected_reply target_answer ideal expected target gold answer antwort "
        "respuesta resposta risposta réponse antwoord ответ 答案 回答 답변 completion output response",
    ),
    "user_response.word_count_max": FieldSpec(values.positive, "max_words"),
    TIER: FieldSpec(values.tier, "case_type? test_type? type? kind?"),
    CATEGORY: FieldSpec(
        values.short_label,
        "capability kategorie catégorie categoría categoria categorie категория 类别 カテゴリ topic? intent?",
    ),
    "metadata.difficulty": FieldSpec(values.difficulty),
    "metadata.tags": FieldSpec(lists.names),
    "metadata.requires_tools": FieldSpec(lists.names),
    "metadata.requires_external_api": FieldSpec(values.truth),
    EXTRA: FieldSpec(values.mapping),
    OURS: FieldSpec(values.mapping),
}


ANY_CALL = "expected_tool_calls.any_tool"
NOT_MATCHES = "user_response.not_matches"
LABEL = "user_response.expected_label"

TRANSLATED_FIELDS = {
    ANY_CALL: "expected_tools_any expected_any_tools expected_tools_any_of any_of_tools tools_any tools_any_of "
    "expected_tool_one_of one_of_tools acceptable_tools must_call_any must_call_one_of",
    NOT_MATCHES: "must_not_match should_not_match not_regex forbidden_patterns forbidden_regex",
    LABEL: "expected_route expected_intent expected_class expected_classification expected_category "
    "expected_sentiment expected_decision expected_verdict true_label",
}
"""Expectations that an entry says through other fields, with the names of their columns."""


def is_list(field: str) -> bool:
    """Return whether a field is a list of texts, which several columns can fill together."""
    return field in FIELDS and FIELDS[field].convert in (lists.names, lists.phrases, lists.patterns, lists.chunk_ids)
