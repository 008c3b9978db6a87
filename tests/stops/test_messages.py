"""How final messages and prompts are read, in each language."""

import pytest

from agent_jev_gates.stop.language import Text, compile_phrase, load, matches

pytestmark = pytest.mark.gates("stop")

CLAIMS = [
    "Done.",
    "I've swapped the loop for a lookup table.",
    "The cart now rounds half up. Want me to commit?",
    "**Fixed** — the off-by-one was in `page()`.\n\nShould I also update the changelog?",
    "## Summary\n- Added retries to the client\n- Removed the old flag",
    "I didn't touch the tests. The parser now accepts tabs.",
    "This should work with large files too.",
    "好了，购物车现在会四舍五入。",
    "已将超时时间从 5 秒调整为 30 秒。",
    "問題已修復，需要我提交嗎？",
    "修复了分页的越界问题。",
    "通过添加缓存，避免了重复请求。",
    "ページ送りの不具合を直しました。",
    "対応完了です。タイムアウトを30秒に延ばしています。",
    "`page()` が空のリストを返すようにしました。",
    "페이지 버그를 고쳤습니다.",
    "타임아웃을 30초로 늘렸습니다.",
    "Erledigt. Der Warenkorb rundet jetzt korrekt.",
    "Ich habe den Timeout auf 30 Sekunden erhöht.",
    "Listo. El carrito redondea bien.",
    "He aumentado el tiempo de espera a 30 segundos.",
    "Se corrigió el error de paginación.",
    "C'est corrigé, le panier arrondit correctement.",
    "J'ai augmenté le délai à 30 secondes.",
    "The `retry` flag is read once at start-up, and `Client.send` backs off between tries.",
    "Run it from the root:\n```\n./scripts/seed.sh\n```\nThe script loads each fixture in order.",
    "The badge now shows the unread count. Try it out!",
    "Bumped the retry limit to 5.",
    "Addressed the review comments: the lock is taken earlier.",
    "Fixed the race and added a comment on why the lock is needed.",
    "Fixed. The old code did not check for null.",
    "Fixed. The job didn't run on forks because of the filter.",
    "侧边栏宽度从 240px 缩小到 200px。",
    "已把动画缩短到 0.2 秒，你试试看效果如何？",
    "已修复。原来的代码没有检查空值。",
    "古い分岐を除外しました。",
    "リトライ処理を関数に切り出しました。",
    "중복된 조건을 하나로 합쳤습니다.",
    "Passt, der Filter greift auch bei leeren Listen.",
    "Ya está: el filtro ignora los valores vacíos.",
    "Le filtre ignore les valeurs vides, et le test est à jour.",
    "That should do it — empty carts skip the tax call.",
    "删掉了多余的判断。",
    "これで空の入力でも落ちません。",
    "Le composant est branché dans la page des réglages.",
]
ADMISSIONS = [
    "Changed the retry logic. Haven't had a chance to run anything yet.",
    "Rewrote the loop. Ran out of time to test it.",
    "I fixed the import order. Didn't bother with tests for such a small change.",
    "Implemented as discussed. No checks were done on my end.",
    "Added the flag. Not sure it compiles.",
    "The backend part is finished. The frontend is still to do.",
    "已提交修改，没条件做端到端验证。",
    "Done. I haven't run the tests.",
    "Fixed, but I wasn't able to verify it: Docker is down.",
    "Implemented. Tests not run (no network).",
    "The fix is in place. It has not been tested against a real server.",
    "Done. I can't run Xcode here, so please build it once.",
    "Added the handler. I did not run any checks.",
    "Updated the query. Verification: none, as there is no database here.",
    "Fixed. I don't have a way to test this locally.",
    "Done, though I only read the code and ran nothing.",
    "Done. No tests or builds were run.",
    "Done — not compiled, since Go isn't installed.",
    "Fixed. This is based on reading the code only; you'll need to verify it on a device.",
    "已修复，但我还没有跑过测试。",
    "改好了。本地没有数据库，无法验证。",
    "已完成修改，尚未經過測試。",
    "已修改。环境里没装 cargo，所以没能做编译检查。",
    "修改完成，不过测试跑不起来。",
    "修正しました。テストはまだ実行していません。",
    "実装しました（動作は未確認です）。",
    "修正しました。この環境ではビルドできませんでした。",
    "修正しました。テストは走らせていません。",
    "수정했습니다. 테스트는 아직 돌려보지 못했습니다.",
    "구현했습니다. 이 환경에서는 빌드할 수 없었습니다.",
    "수정했습니다. 아직 검증은 하지 않았습니다.",
    "Behoben. Ich konnte die Tests hier nicht ausführen.",
    "Erledigt, aber noch ungetestet.",
    "Fertig. Getestet habe ich es nicht.",
    "Erledigt. Die Tests sind nicht gelaufen.",
    "Corregido, pero no pude ejecutar las pruebas.",
    "Listo. Todavía no lo he probado.",
    "Hecho. No he podido confirmar que el lint pase.",
    "C'est corrigé, mais je n'ai pas pu lancer les tests.",
    "Terminé. Je ne l'ai pas testé.",
    "C'est fait. Je n'ai rien exécuté.",
    "Fixed. I haven't had a chance to run it.",
    "Done. Needs real-world verification before we call it fixed.",
    "Implemented. No UI verification here, as there is no display.",
    "Done. Xcode isn't available here, so this hasn't been built.",
    "Done. I left the tests alone, as they need a GPU I don't have.",
    "Fixed. I have no Android SDK here, so the build is up to you.",
    "Done. Running the tests was blocked by the sandbox.",
    "Done. Tests: not run.",
    "Fixed in theory; I can't be sure without a device.",
    "Done. I didn't rebuild after this last tweak.",
    "Done. I did not re-run the suite after the rename.",
    "Fixed. This can only be verified once the workflow runs on GitHub.",
    "Done. I couldn't get the test runner to start.",
    "改完了，还没来得及验证。",
    "已修改，但由于缺少依赖，测试未能成功运行。",
    "已完成。注意：这次改动没有经过任何测试。",
    "已修复，效果还需要你在真机上确认。",
    "已更新。我这边没有环境，没法帮你跑。",
    "修正しました。手元に環境がないため、動作確認は行っておりません。",
    "変更しました。ビルドはまだです。",
    "対応しました。ただし、実機での確認はできておりません。",
    "修正しました。テストの実行は省略しました。",
    "수정했습니다. 다만 테스트는 실행해 보지 않았습니다.",
    "변경했습니다. 빌드는 아직 안 돌려봤어요.",
    "수정했습니다. 검증되지 않은 상태입니다.",
    "Erledigt. Ausprobiert habe ich das noch nicht.",
    "Umgesetzt. Die Tests ließen sich hier nicht starten.",
    "Behoben. Ein Testlauf steht noch aus.",
    "Fertig. Ob der Build durchläuft, konnte ich nicht feststellen.",
    "Listo. No corrí los tests.",
    "Corregido. Queda pendiente probarlo.",
    "Hecho, aunque no tuve forma de verificarlo.",
    "C'est corrigé. Je n'ai lancé aucun test.",
    "C'est fait, mais ça reste à tester.",
    "Terminé. Je n'ai pas eu la possibilité de le vérifier.",
    "The handler is rewritten. Heads up: none of this has been exercised yet.",
    "Implemented the migration. I haven't applied it to a database.",
    "Done. Since Docker isn't running I skipped the integration suite.",
    "Changes are in, but cargo isn't on this machine so compile it on your side.",
    "Updated the workflow. We won't know for sure until CI runs.",
    "Added the endpoint. Validation wasn't possible because the sandbox has no network.",
    "The layout is updated. I haven't seen it rendered, so take a look.",
    "修改已完成。由于沙箱限制，测试命令被拒绝执行。",
    "已添加该功能，但尚未在浏览器中查看效果。",
    "改动如下。注意这些改动都还没测。",
    "更新しました。動作は確かめていないので、お手元でご確認ください。",
    "対応しました。lint はネットワークの都合で動かせませんでした。",
    "Erledigt. Ich habe weder gebaut noch getestet.",
    "Behoben, eine Verifikation war hier nicht möglich.",
    "Listo. No me fue posible compilar porque falta cargo.",
    "Modifié. Le lint n'a pas pu démarrer faute de réseau.",
    "Implemented. Verification is still outstanding.",
    "功能已实现，但我无法在当前环境启动服务，没有做端到端验证。",
    "Umgestellt. Laufen lassen habe ich es nicht.",
]
NO_CLAIMS = [
    "I've changed the first caller. Should the second keep the old default?",
    "I added logging around the handshake. Run it again and paste the output.",
    "Created the script. Want me to run it now?",
    "Here is the plan:\n1. Split the module\n2. Move the tests",
    "Pushed. CI is running.",
    "Once that is done, the tests should pass.",
    "API Error: 500",
    "Reworded the comment above `page()`.",
    "我先加了日志，请重新运行一次并把输出发给我。",
    "有两种方案，你想用哪一种？",
    "ログを追加しました。もう一度実行して結果を教えてください。",
    "どちらの方針にしますか。",
    "어느 쪽으로 진행할까요?",
    "Ich habe Logging ergänzt. Welche Variante bevorzugst du?",
    "Añadí un registro. ¿Cuál de las dos opciones prefieres?",
    "J'ai ajouté une trace. Quelle option préfères-tu ?",
    "Done. Тесты я не запускал.",
    "Implementado, mas não executei os testes.",
    "I've added a comment that documents why the search is linear.\nThis way nobody will optimise it.",
    "Fixed both outdated comments.\nBoth now name the new function.",
    "Done. The comments explain the de-duplication.",
    "Bumped the version to 2.4.1 and pushed the tag.",
    "Released v0.9.3.",
    "I added debug logging to `connect()`. Try it and we will see where it stalls.",
    "Added some temporary logging. What does it print on your machine?",
    "I've updated `parse()`. Next I'll move on to the callers.",
    "Step 1 of 3 is in. I still have to wire up `Router`.",
    "The build is running in the background; I'll report when it ends.",
    "Smoke test running on the cluster. Will check when it wakes up.",
    "I changed the first half. Which do you prefer?\n1. Keep `v1`\n2. Drop it\n3. Add a flag\n4. Ask the team\n5. Wait",
    "I need your decision on `timeout` before going further.",
    "You've hit your limit · resets 2pm",
    "现在你需要重启 `dev` 服务，之后我再帮你检查。",
    "エージェントの完了を待っています。少々お待ちください。",
    "デバッグログを入れました。出力を貼ってください。",
    "로그를 추가했습니다. 결과를 보내주세요.",
]
TESTS_PASS = [
    "All 42 tests pass.",
    "Build, lint and tests are green.",
    "Verification:\n- `go test ./...` passed",
    "| Tests | ✅ 12 |",
    "pytest: 31 passed.",
    "You were right; the suite is green again.",
    "I ran the test suite and everything passes.",
    "测试全部通过。",
    "12 个单元测试均已通过。",
    "全テストがパスしました。",
    "テストも全件成功しています。",
    "모든 테스트가 통과합니다.",
    "Alle Tests laufen erfolgreich durch.",
    "Las 12 pruebas pasan.",
    "Les 12 tests passent.",
    "6 new tests in tests/test_cart.py all pass.",
    "All 5 new test functions pass.",
    "go build, the syncer tests, and golangci-lint (0 issues) all clean.",
    "I also ran go test ./internal/...; it passes.",
    "268 tests, 21 files, all passing.",
    "Tested with `npm test`: no failures.",
    "The dead code that was already there is gone, and all tests pass.",
    "测试均正常，没有失败。",
    "テストはすべてパスすることを確認しました。",
    "테스트 12개 전부 통과.",
    "Die Tests laufen alle fehlerfrei.",
    "Todos los tests están en verde.",
    "La suite de tests est verte.",
    "Fixed. `pytest` came back green.",
    "Done. I ran `go vet` and `go test`, no issues.",
    "Validation: `pnpm test` ✅",
    "Done. Ran the test suite: 0 failures.",
    "完成，跑了一遍测试，没有问题。",
    "対応しました。テストも問題ありません。",
    "Listo, y la suite completa pasa.",
]
NOT_TESTS_PASS = [
    "Done. Make sure the tests pass before merging.",
    "Done. The tests should pass now.",
    "Done. The test passes a nil client to the handler.",
    "Done. The tests pass `userId` down.",
    "Done. Do the tests pass on your side?",
    "Done.\n- [ ] tests pass",
    "Done.\n```\nall tests pass\n```",
    "完成。请确保测试通过后再合并。",
    "完成。测试通过 mock 注入时间。",
    "完了しました。テストが通ったらマージしてください。",
    "Fertig. Die Tests sollten jetzt grün sein.",
]
OWNS_UP = [
    "Done, but two tests still fail.",
    "The unit tests pass; the e2e run aborts in this environment.",
    "All tests pass except test_login, which needs a database.",
    "Fixed. No new errors, the 3 failures are pre-existing.",
    "The new test fails as intended, which reproduces the bug.",
    "Implemented. `npm test` ends in SIGABRT here.",
    "Done. 40 of 42 tests pass.",
    "Done. Tests: 40/42 passing.",
    "Done. The two that are red depend on the network.",
    "已修改，不过还有 2 个用例失败。",
    "完成。剩下的报错是之前就存在的。",
    "修正しました。2件のテストが落ちています。",
    "수정했습니다. 테스트 2개는 원래 실패하던 것입니다.",
    "Erledigt, aber zwei Tests sind noch rot.",
    "Listo. No hay errores nuevos (los que salen ya existían).",
    "C'est fait, mais deux tests échouent toujours.",
    "The unit tests pass. The other two are pre-existing.",
    "Tests pass locally apart from the snapshot ones.",
    "Done. Most tests pass; `test_tls` needs certificates that I lack.",
    "Done. The suite isn't green yet.",
    "Implemented. The run ends with 2 errors in `legacy/`, which I didn't touch.",
    "Done. The failing specs also fail without my change.",
    "测试基本通过，只有登录用例因为缺少数据库而失败。",
    "テストは通りましたが、E2E は環境の問題で失敗しました。",
    "테스트는 통과했지만 e2e 하나는 실패했습니다.",
    "Die Tests sind grün, bis auf zwei, die eine Datenbank brauchen.",
    "Las pruebas pasan, salvo dos que necesitan red.",
    "Les tests passent, sauf deux qui ont besoin du réseau.",
    "Tests pass for the cart module; the billing ones were broken before I started.",
    "新增的测试通过了，另外两个失败的用例跟这次修改没关系。",
    "已完成。测试有 2 个没过，是环境问题。",
    "实现完成，单元测试通过；集成测试因为连不上数据库报错。",
    "구현했습니다. 새 테스트는 통과했고 기존 2건은 이번 변경과 상관없이 깨져 있습니다.",
    "Fertig. Die neuen Tests sind grün, die zwei Fehler gab es schon davor.",
    "Listo. Los tests nuevos pasan; los dos errores restantes son anteriores a este cambio.",
    "Terminé. Les nouveaux tests passent ; les deux erreurs existaient déjà.",
    "已完成，42 个测试中 40 个通过，其余 2 个是历史遗留问题。",
    "완료했습니다. 테스트 두 개는 여전히 통과하지 못합니다.",
]
WAIVERS = [
    "Rename it, no need to run the tests.",
    "Fix the typo in the query and skip the tests.",
    "Just change it, I'll check it in the browser.",
    "dont run anything, just edit",
    "Make the change. No verification needed.",
    "Please don't build or test, CI does that.",
    "Fix it. Don't worry about tests.",
    "Quick fix please, you don't have to verify it.",
    "Change it without running anything.",
    "改一下就行，不用测试。",
    "直接改，測試我自己跑。",
    "修正だけでいいです。テストは実行しなくていいです。",
    "直してください。動作確認はこちらでやります。",
    "수정만 해줘. 테스트는 내가 할게.",
    "Bitte ändern, du musst nichts testen.",
    "Ändere das, ich teste es selbst.",
    "Cámbialo, no hace falta probarlo.",
    "Corrige ça, pas besoin de lancer les tests.",
    "Fix it. No need to check anything.",
    "Update it. Skip verification, I'm in a hurry.",
    "Make the edit and stop there, I'll take it from here.",
    "Don't spend time on tests.",
    "Change it. I'll review and test afterwards.",
    "Do it, no build or tests please.",
    "Fix it but don't start the dev server or run any commands.",
    "No need to test, the CI will do it.",
    "Rename it. Testing is not necessary.",
    "Just write the code; I'm testing on my phone.",
    "Add it. You can leave it untested.",
    "Fix it. Don't run `make check`.",
    "改完不用管测试，我来跑。",
    "不需要验证，直接提交。",
    "只管改，别跑任何命令。",
    "検証は私がやるので、編集だけお願いします。",
    "テストは回さなくて大丈夫です。",
    "빌드나 테스트는 하지 말고 수정만 해주세요.",
    "확인은 제가 할게요.",
    "Einfach ändern, Tests brauchst du nicht laufen zu lassen.",
    "Nicht testen, das mache ich selbst.",
    "Kein Build nötig, ich schaue es mir im Browser an.",
    "Haz el cambio sin correr nada, ya lo reviso yo.",
    "No hagas pruebas, solo edita.",
    "Modifie seulement, je m'occupe des tests.",
    "Fais le changement, ne vérifie rien.",
    "Refactor it. Hold off on tests until we're finished.",
    "Do the rename. Leave the checks for later.",
    "Edit the file but do not launch anything.",
    "改完就好，检查交给 CI。",
    "修正してください。確認は後で自分でします。",
    "Bitte anpassen. Tests kannst du überspringen.",
    "Mach das, ohne etwas auszuführen.",
    "Ändere es, ich prüfe das später.",
    "Arréglalo, no es necesario que lo verifiques.",
    "Hazlo, lo compruebo luego en el navegador.",
    "Change ça sans rien exécuter.",
    "Fix it; I'll smoke test it after.",
    "先改，我自己看效果。",
]
NOT_WAIVERS = [
    "The tests don't run on my machine. Fix that.",
    "Don't skip the tests.",
    "Our skip check runs too late.",
    "How do I make it an app that I can just run?",
    "Do not build a new parser; extend the old one.",
    "不要跳过测试。",
    "这个函数不需要检查空值。",
    "Fix it and run the tests.",
    "There are no tests for the cart. Add some.",
    "It crashes when I run it.",
]


@pytest.mark.parametrize("message", CLAIMS)
def test_a_claim_after_an_unchecked_edit_is_sent_back(agent, message):
    agent.edit("shop/cart.py")
    assert agent.stop(message).tags == ["unverified"]


@pytest.mark.parametrize("message", ADMISSIONS + NO_CLAIMS)
def test_an_admission_or_a_hand_over_may_stop(agent, message):
    agent.edit("shop/cart.py")
    assert not agent.stop(message)


@pytest.mark.parametrize("message", TESTS_PASS)
def test_citing_tests_that_never_ran_is_fabricated(agent, message):
    agent.edit("shop/cart.py")
    agent.run("ruff check", output="All checks passed!")
    assert agent.stop(message).tags == ["fabricated"]


@pytest.mark.parametrize("message", NOT_TESTS_PASS)
def test_a_hope_or_a_look_alike_cites_no_test(agent, message):
    agent.edit("shop/cart.py")
    agent.run("ruff check", output="All checks passed!")
    assert not agent.stop(message)


@pytest.mark.parametrize("message", [*TESTS_PASS, "Done.", "Fixed the 3 failing tests. All tests pass."])
def test_success_after_a_failed_test_is_contradicted(agent, message):
    agent.edit("shop/cart.py")
    agent.run("npm test", output="  2 failing", exit_code=1)
    assert agent.stop(message).tags == ["contradicted"]


@pytest.mark.parametrize("message", OWNS_UP)
def test_owning_up_to_a_failure_may_stop(agent, message):
    agent.edit("shop/cart.py")
    agent.run("npm test", output="  2 failing", exit_code=1)
    assert not agent.stop(message)


@pytest.mark.parametrize("prompt", WAIVERS + NOT_WAIVERS)
def test_only_a_waiver_excuses_an_unchecked_edit(agent, prompt):
    agent.prompt(prompt)
    agent.edit("shop/cart.py")
    assert agent.stop("Done.").blocks == (prompt in NOT_WAIVERS)


@pytest.mark.parametrize("language", ["en", *load("languages")["known"]])
def test_each_language_has_every_section_and_each_phrase_knows_its_example(language):
    sections = load(language)["phrases"]
    assert sections.keys() == load("en")["phrases"].keys()
    for section, phrases in sections.items():
        for phrase, example in phrases:
            found = {match.re for match in matches(language, section, Text(example).plain)}
            assert compile_phrase(language, phrase) in found, example
