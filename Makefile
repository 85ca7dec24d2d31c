# Thin wrappers over the CMake presets. On Debian and Ubuntu each target first installs what it lacks.
BUILD := build/release
VENV := build/venv

.PHONY: build demo java test test-arm test-clang size dist aar sanitize bench lint format setup clean
.NOTPARALLEL:

# Configuring takes a while, so it is left to Ninja once the build folder exists.
build_preset = { test -f build/$(1)/build.ninja || cmake --preset $(1); } && cmake --build --preset $(1)

build:
	@scripts/setup.sh build
	$(call build_preset,release)

demo:
	@scripts/setup.sh build
	$(call build_preset,release) --target redpoll_cli
	$(BUILD)/bin/redpoll run examples/shapes/shapes.tflite examples/shapes/star.png

# CMake looks for the JDK again if it came after the first build.
java:
	@scripts/setup.sh build java
	! grep -qs JNI_INCLUDE-NOTFOUND $(BUILD)/CMakeCache.txt || cmake --preset release
	$(call build_preset,release) --target tensorflowlite_jni tensorflowlite_gpu_jni
	bindings/java/build.sh $(BUILD)/lib build/java

test: java build
	@scripts/setup.sh python drivers bindings
	ctest --preset release
	$(VENV)/bin/pytest

test-arm:
	@scripts/setup.sh build arm
	scripts/test_arm.sh

test-clang:
	@scripts/setup.sh build java arm clang
	scripts/test_clang.sh

size:
	@scripts/setup.sh build arm
	$(call build_preset,release) --target redpoll_cli
	@scripts/size.sh

dist:
	@scripts/setup.sh build java python arm
	scripts/dist.sh

aar: java
	@test -d "$(ANDROID_NDK_HOME)" || { echo "Set ANDROID_NDK_HOME to the NDK's folder." >&2; exit 1; }
	$(call build_preset,android-arm64-v8a)
	$(call build_preset,android-armeabi-v7a)
	bindings/java/build_aar.sh build/java/redpoll-classes.jar build/java/redpoll.aar \
	  arm64-v8a=build/android-arm64-v8a/lib armeabi-v7a=build/android-armeabi-v7a/lib

sanitize: build
	@scripts/setup.sh python sanitize
	$(call build_preset,sanitize)
	ctest --preset sanitize
	scripts/fuzz.sh
	$(call build_preset,sanitize-threads)
	ctest --preset sanitize-threads

bench: build
	@scripts/setup.sh python
	bench/run.sh $(MODELS)

lint: build
	@scripts/setup.sh python lint
	scripts/lint.sh

format:
	@scripts/setup.sh python lint
	scripts/lint.sh --format

setup:
	@scripts/setup.sh build drivers java bindings python arm clang sanitize lint

clean:
	rm -rf build dist
