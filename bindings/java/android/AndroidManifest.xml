<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.tensorflow.lite">
  <uses-sdk android:minSdkVersion="24" />
  <application>
    <!-- From Android 12 on, an app may open only the vendors' libraries that it names. -->
    <uses-native-library android:name="libOpenCL.so" android:required="false" />
    <uses-native-library android:name="libGLES_mali.so" android:required="false" />
    <uses-native-library android:name="libmali.so" android:required="false" />
    <uses-native-library android:name="libPVROCL.so" android:required="false" />
  </application>
</manifest>
