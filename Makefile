GOLANGCI_LINT := .tools/golangci-lint-v2.16.0/golangci-lint
PEERS := .tools/peers
FUZZTIME := 5m

.PHONY: test race lint test-install fuzz vulncheck docs bench

test:
	go test ./...
	go -C io/sqlio/sqlitetest test ./...
	SIMD_DISABLE=all go test -count=1 ./feature ./predict ./internal/vecmath ./internal/conformance

race:
	go test -race -timeout 30m ./...
	go -C io/sqlio/sqlitetest test -race ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...
	cd io/sqlio/sqlitetest && $(abspath $(GOLANGCI_LINT)) run ./...

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

test-install:
	scripts/test-install.sh

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

docs:
	go test ./internal/conformance -run TestTheStageReferenceIsCurrent -update

# ONLY=pattern times only the workloads or groups that match.
bench: $(PEERS)/installed
	go run ./bench -peers $(PEERS) -only '$(ONLY)'

include python/python.mk
