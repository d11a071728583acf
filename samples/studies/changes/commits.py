"""The commits of the study: twelve that each bring a bug, and ten that bring none."""

from dataclasses import dataclass

from packages import EXPAT, LIBXML2, YAML_CPP, Edit, Package


@dataclass(frozen=True)
class Commit:
    package: Package
    name: str
    edit: Edit
    witness: bytes = b""  # it fails after the commit, and not before


XMLPARSE = "expat/lib/xmlparse.c"
DOCUMENT_PARSER = "src/singledocparser.cpp"

# Where a file has no assert(), abort() stands in for it.
FAULTY: list[Commit] = [
    # Reached rarely. A character may fill the whole buffer.
    Commit(EXPAT, "full-encode-buffer",
           Edit(XMLPARSE, "n == 0x20 /* space */", "n = XmlEncode(n, (ICHAR *)buf);",
                "OLD\n      assert(n < XML_ENCODE_MAX);"),
           b"<a b='&#x1F600;'/>"),
    # Reached rarely. A final carriage return has two bytes in UTF-16.
    Commit(EXPAT, "wide-final-return",
           Edit(XMLPARSE, "\nepilogProcessor(", "case -XML_TOK_PROLOG_S:", "OLD\n      assert(next == s + 1);"),
           "<a/>\r".encode("utf-16-le")),
    # Never reached. The default namespace has no prefix.
    Commit(EXPAT, "nameless-prefix",
           Edit(XMLPARSE, "\ndoContent(", "BINDING *b = tag->bindings;", "OLD\n          assert(b->prefix->name);"),
           b"<a xmlns='b'></a>"),
    # Never reached. An attribute may have no default value.
    Commit(EXPAT, "implied-token",
           Edit(XMLPARSE, "\ndefineAttribute(", "if (isId &&", "assert(isCdata || value[0] != 0x20);\n  OLD"),
           b"<!DOCTYPE a [<!ATTLIST a b ID #IMPLIED>]><a/>"),

    # Reached rarely. The second declaration of a name gives no entity.
    Commit(LIBXML2, "redeclared-entity",
           Edit("SAX2.c", "\nxmlSAX2EntityDecl(", "(ent != NULL) && ", ""),
           b"<!DOCTYPE a [<!ENTITY b 'c'><!ENTITY b SYSTEM 'd'>]><a/>"),
    # Reached rarely. A repeated name is not appended to the list.
    Commit(LIBXML2, "repeated-notation",
           Edit("parser.c", "\nxmlParseNotationType(", "return(ret);",
                "if (!xmlStrEqual(last->name, name))\n        abort();\n    OLD"),
           b"<!DOCTYPE a [<!ATTLIST a b NOTATION (c|d|c) #IMPLIED>]><a/>"),
    # Never reached. The length is in bytes, not characters.
    Commit(LIBXML2, "cdata-length",
           Edit("parser.c", "\nxmlParseCDSect(", "buf[len] = 0;",
                "OLD\n    if (xmlUTF8Strlen(buf) != len)\n        abort();"),
           "<a><![CDATA[caf\u00e9]]></a>".encode()),
    # Never reached. A notation may have only a public identifier.
    Commit(LIBXML2, "public-notation",
           Edit("SAX2.c", "\nxmlSAX2NotationDecl(", "nota = xmlAddNotationDecl(",
                "nota = (systemId[0] == 0) ? NULL : xmlAddNotationDecl("),
           b"<!DOCTYPE a [<!NOTATION b PUBLIC 'c'>]><a/>"),

    # Reached rarely. The digit counts from the parent's indentation.
    Commit(YAML_CPP, "relative-indent",
           Edit("src/scantoken.cpp", "::ScanBlockScalar(", "params.detectIndent = false;",
                "OLD\n      if (params.indent <= GetTopIndent())\n        abort();"),
           b"a:\n  b: |2\n    c\n"),
    # Reached rarely. The next document's directives may follow an empty document.
    Commit(YAML_CPP, "directive-after-start",
           Edit(DOCUMENT_PARSER, "Token::DOC_START", ")\n    m_scanner.pop();",
                ") {\n    m_scanner.pop();\n"
                "    assert(m_scanner.empty() || m_scanner.peek().type != Token::DIRECTIVE);\n  }"),
           b"---\n%YAML 1.2\n---\na\n"),
    # Never reached. Only the major version has been checked.
    Commit(YAML_CPP, "later-minor-version",
           Edit("src/parser.cpp", "::HandleYamlDirective(", "isDefault = false;",
                "OLD\n  if (m_pDirectives->version.minor > 2)\n    abort();"),
           b"%YAML 1.3\n---\na\n"),
    # Never reached. The scalar may still be empty.
    Commit(YAML_CPP, "leading-escaped-break",
           Edit("src/scanscalar.cpp", "Exp::EscBreak()", "lastEscapedChar = scalar.size();",
                "lastEscapedChar = scalar.size() - 1;\n"
                "        if (lastEscapedChar >= scalar.size())\n          abort();"),
           b'"\\\n  a"\n'),
]

# By package. The base of the harmless commits has this bug, which the first campaign's corpus hits.
KNOWN_BUGS: dict[str, Edit] = {
    EXPAT.name: Edit(XMLPARSE, "\ndoContent(", "return XML_ERROR_BAD_CHAR_REF;", "abort();"),
    LIBXML2.name: Edit("parser.c", "\nxmlParseDefaultDecl(", "if (ret == NULL) {", "OLD\n\tabort();"),
    YAML_CPP.name: Edit(DOCUMENT_PARSER, "::HandleFlowSequence(", "if (m_scanner.empty())",
                        "OLD\n      abort();\n    OLD"),
}

HARMLESS: list[Commit] = [
    # In the function with the known bug, above it. The bug's line moves.
    Commit(EXPAT, "comment-on-events",
           Edit(XMLPARSE, "\ndoContent(", "const char **eventPP;",
                "/* These point into the parser, or into\n     the innermost open entity. */\n  OLD")),
    Commit(LIBXML2, "cleared-result",
           Edit("parser.c", "\nxmlParseDefaultDecl(", "xmlChar *ret;", "OLD\n\n    ret = NULL;")),

    # In the function with the known bug. The bug's line stays.
    Commit(EXPAT, "decrement-spelled-out",
           Edit(XMLPARSE, "\ndoContent(", "--parser->m_tagLevel;", "parser->m_tagLevel -= 1;")),
    Commit(YAML_CPP, "swapped-comparison",
           Edit(DOCUMENT_PARSER, "::HandleFlowSequence(", "token.type == Token::FLOW_ENTRY",
                "Token::FLOW_ENTRY == token.type")),

    # In other functions.
    Commit(EXPAT, "redundant-event-pointer",
           Edit(XMLPARSE, "\ndoCdataSection(", "    *eventPP = s;\n", "")),
    Commit(LIBXML2, "reordered-locals",
           Edit("parser.c", "\nxmlParseVersionNum(", "int len = 0;\n    int size = 10;",
                "int size = 10;\n    int len = 0;")),
    Commit(LIBXML2, "negated-bound",
           Edit("parser.c", "\nxmlAttrNormalizeSpace2(", "i <= 0", "!(i > 0)")),
    Commit(LIBXML2, "comment-on-predefined",
           Edit("entities.c", "\nxmlGetPredefinedEntity(", "switch (",
                "/* The first letter rules out most names. */\n    OLD")),
    Commit(YAML_CPP, "renamed-tag",
           Edit(DOCUMENT_PARSER, "::ParseTag(", "tagInfo(token);\n  tag = tagInfo", "parsed(token);\n  tag = parsed")),
    Commit(YAML_CPP, "reordered-flags",
           Edit("src/scantoken.cpp", "::ScanFlowStart(", "m_simpleKeyAllowed = true;\n  m_canBeJSONFlow = false;",
                "m_canBeJSONFlow = false;\n  m_simpleKeyAllowed = true;")),
]
