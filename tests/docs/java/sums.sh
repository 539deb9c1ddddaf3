#!/usr/bin/env bash
# The program of java.md prints what it says. The test java.build has built the jar.
# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/../common.sh"
cp "$blocks/java-1.java" Sums.java
PATH=$JAVA_HOME/bin:$PATH WEFT_BACKEND=cpu quietly block java-1.sh '/^cmake /d'
states java-1.java
