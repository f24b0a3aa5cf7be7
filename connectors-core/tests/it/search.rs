//! How the index ranks. The search tool is tested with the kinds that offer it.

use connectors_core::search::{Field, Index};

fn positions(index: &Index, query: &str) -> Vec<usize> {
    index.search(query).map(|hit| hit.position).collect()
}

fn index(field: Field, texts: &[&str]) -> Index {
    Index::build(texts.len(), |at, words| words.add(field, texts[at]))
}

#[test]
fn word_forms_and_naming_styles_match() {
    let index = index(Field::Name, &["createPullRequest", "list_companies", "GitHubApp"]);
    assert_eq!(positions(&index, "Creating requests"), [0]);
    assert_eq!(positions(&index, "a company"), [1]);
    assert_eq!(positions(&index, "github"), [2]);
}

#[test]
fn a_rare_word_outweighs_a_common_one() {
    let index = index(Field::Description, &["list orders", "list users", "void refund"]);
    assert_eq!(positions(&index, "list refund")[0], 2);
}

#[test]
fn a_word_counts_by_its_field() {
    let fields = [Field::Input, Field::Output, Field::Description, Field::Path];
    let index = Index::build(fields.len(), |at, words| words.add(fields[at], "refund"));
    assert_eq!(positions(&index, "refund"), [3, 2, 1, 0]);
}

#[test]
fn a_whole_summary_beats_more_mentions() {
    let documents = [("Get an issue comment", "issue: get the issue"), ("Get an issue", "")];
    let index = Index::build(documents.len(), |at, words| {
        words.add(Field::Summary, documents[at].0);
        words.add(Field::Description, documents[at].1);
    });
    assert_eq!(positions(&index, "get issue"), [1, 0]);
    assert_eq!(positions(&index, "get issue comment"), [0, 1]);
}

#[test]
fn function_words_settle_ties_and_match_only_on_their_own() {
    let index = index(Field::Name, &["signIn", "signOut", "me"]);
    assert_eq!(positions(&index, "sign out"), [1, 0]);
    assert_eq!(positions(&index, "me"), [2]);
    assert!(positions(&index, "tell me the weather").is_empty());
}

#[test]
fn other_scripts_match() {
    let texts = ["获取订单列表", "删除用户", "Удалить заказ", "注文を作成する", "사용자를 삭제"];
    let index = index(Field::Summary, &texts);
    for (query, position) in
        [("订单", 0), ("如何删除用户", 1), ("ЗАКАЗ", 2), ("注文", 3), ("사용자", 4)]
    {
        assert_eq!(positions(&index, query), [position], "{query}");
    }
}

#[test]
fn equals_keep_their_order() {
    let index = index(Field::Summary, &["list orders"; 40]);
    assert_eq!(positions(&index, "orders"), Vec::from_iter(0..40));
}

#[test]
fn nothing_matches_nothing() {
    assert!(positions(&index(Field::Name, &[]), "orders").is_empty());
    let index = index(Field::Name, &["", "orders"]);
    assert!(positions(&index, " ?! ").is_empty());
    assert_eq!(positions(&index, "orders"), [1]);
}
